"""Fixtures that give each test a desktop of its own. pytest loads them once the package is installed."""

from collections.abc import Iterator

import pytest

from .private import PrivateDesktop
from .root import Computer
from .session import Sync
from .sync import connect


@pytest.fixture
def private_desktop() -> Iterator[PrivateDesktop]:
    """An empty private desktop. `launch` starts the app under test on it."""
    with PrivateDesktop() as desktop:
        yield desktop


@pytest.fixture
def computer(private_desktop: PrivateDesktop) -> Iterator[Computer[Sync]]:
    """The sync `computer` object of that desktop."""
    with connect(desktop=private_desktop.name) as session:
        yield session
