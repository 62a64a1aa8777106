"""Screenshots as files, as bytes and in notebooks."""

import base64
import os
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from .commands import Picture
from .session import Session


def _notebook() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


class Screenshot:
    """Its fields can also be read as `shot["width"]`."""

    def __init__(self, session: Session, picture: Picture) -> None:
        self._connection = session.connection
        self._shown_in_cell: int | None = None
        self.data = picture["data"]
        """Base64."""
        self.format = picture["format"]
        self.width = picture["width"]
        self.height = picture["height"]
        self.frame = picture["frame"]
        self.area = picture["area"]
        """What it shows, in desktop coordinates."""

    @property
    def bytes(self) -> bytes:
        return base64.b64decode(self.data)

    @cached_property
    def path(self) -> str:
        """A file that holds the image until the session ends."""
        with tempfile.NamedTemporaryFile(
            dir=self._connection.folder.name, suffix=f".{self.format}", delete=False
        ) as file:
            file.write(self.bytes)
        return file.name

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.bytes)

    def show(self) -> Self:
        """Displays it, where this runs in a notebook."""
        if shell := _notebook():
            sys.modules["IPython.display"].display(self)
            self._shown_in_cell = shell.execution_count
        return self

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        # As the last value of the cell that showed it, it would appear twice.
        shown = (shell := _notebook()) and shell.execution_count == self._shown_in_cell
        return {} if shown else {f"image/{self.format}": self.data}

    def __getitem__(self, field: str) -> Any:
        return getattr(self, field)

    def __repr__(self) -> str:
        return f"<Screenshot {self.frame} {self.width}x{self.height}>"


class Observation(Screenshot):
    """A screenshot together with the tree."""

    def __init__(self, session: Session, picture: Picture, ax: str, truncated: bool) -> None:
        super().__init__(session, picture)
        self.ax = ax
        self.nodeCount = sum(line.lstrip(" ").startswith("- ") for line in ax.split("\n"))
        self.truncated = truncated

    def show(self) -> Self:
        if _notebook():
            print(self.ax)
        return super().show()
