"""A private desktop that lives as long as this process wants it, and programs on it."""

import os
import secrets
import subprocess
from collections.abc import Mapping
from typing import IO, Any, Self, cast

from .connection import find_binary
from .errors import refusal


class PrivateDesktop:
    """A desktop that nobody is looking at (Linux only). Drive it with `connect(desktop=desktop.name)`."""

    def __init__(
        self,
        size: str = "1920x1080",
        binary: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._env = env
        self.name = f"python-{secrets.token_hex(4)}"
        self._binary = find_binary(binary)
        command = [self._binary, "desktop", "start", self.name, "--attached", f"--size={size}"]
        self._owner = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, start_new_session=True
        )
        self._programs: list[subprocess.Popen[Any]] = []
        if not cast(IO[bytes], self._owner.stdout).readline():
            self.close()
            raise refusal("NO_DESKTOP", "the private desktop did not start, and stderr says why; see `deskhand doctor`")

    def launch(self, *command: str | os.PathLike[str], **popen: Any) -> subprocess.Popen[Any]:
        """Starts a program, which ends with the desktop. Takes the keywords of `subprocess.Popen`."""
        popen.setdefault("env", self._env)
        self._programs.append(subprocess.Popen([self._binary, "desktop", "run", self.name, "--", *command], **popen))
        return self._programs[-1]

    def close(self) -> None:
        while self._programs:
            with self._programs.pop() as program:
                program.kill()
        # The desktop ends when its standard input does.
        with self._owner:
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
