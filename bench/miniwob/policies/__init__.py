"""Importing this registers every policy."""

from . import apps, clicks, drags, forms, pixels, texts, widgets

__all__ = ["apps", "clicks", "drags", "forms", "pixels", "texts", "widgets"]
