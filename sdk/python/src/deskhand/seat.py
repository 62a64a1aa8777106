"""A fresh desktop for one task or episode."""

import os
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, Unpack

from .connection import Options
from .errors import DeskhandError
from .private import PrivateDesktop
from .sync import connect

KINDS = ("CACHE", "CONFIG", "DATA", "STATE")


class Seat:
    """A private desktop, its sync `computer`, and a `folder` that ends with it.

    Apps keep their settings and unsaved documents in that folder, so that no seat sees another's.
    """

    def __init__(self, size: str = "1280x800", **options: Unpack[Options]) -> None:
        with ExitStack() as parts:
            folder = tempfile.TemporaryDirectory(prefix="deskhand-seat-", ignore_cleanup_errors=True)
            self.folder = Path(parts.enter_context(folder))
            own = {f"XDG_{kind}_HOME": str(self.folder / f".{kind.lower()}") for kind in KINDS}
            env = {**options.get("env", os.environ), **own}
            self.desktop = parts.enter_context(PrivateDesktop(size, options.get("binary"), env))
            options.update({"desktop": self.desktop.name, "env": env})
            self.computer = connect(**options)
            parts.callback(self.computer.close)
            self._parts = parts.pop_all()

    def launch(self, *command: str | os.PathLike[str], **popen: Any) -> subprocess.Popen[Any]:
        """Starts a program, which ends with the seat."""
        return self.desktop.launch(*command, **popen)

    def is_alive(self) -> bool:
        """Whether the desktop and its driver still answer."""
        try:
            self.computer.windows()
        except DeskhandError:
            return False
        return True

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
