"""One `deskhand serve` process: found, started on the first call, and ended with its connection."""

import itertools
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal, TypedDict, cast

from .errors import refusal

Reply = dict[str, Any]
SECONDS_TO_END = 10


class Options(TypedDict, total=False):
    """The options of the `deskhand` command. `DESKHAND_*` variables apply as well."""

    desktop: str
    read_only: bool
    allow: str | Sequence[str]
    deny: str | Sequence[str]
    takeover: Literal["auto", "ask", "never"]
    trace: str | os.PathLike[str]
    binary: str | os.PathLike[str]
    env: Mapping[str, str]


def find_binary(chosen: str | os.PathLike[str] | None = None) -> str:
    """The chosen binary, else `DESKHAND_BIN`, else the one installed with this package, else the one on `PATH`."""
    chosen = chosen or os.environ.get("DESKHAND_BIN")
    folders = [str(Path(__file__).with_name("bin")), sysconfig.get_path("scripts"), *os.get_exec_path()]
    if found := shutil.which(chosen or "deskhand", path=os.pathsep.join(folders)):
        return found
    raise refusal("LAUNCH_FAILED", f"cannot find the program {chosen or 'deskhand'}; set DESKHAND_BIN to its path")


def _flags(options: Options) -> list[str]:
    if unknown := options.keys() - Options.__optional_keys__:
        known = ", ".join(Options.__annotations__)
        raise refusal("INVALID_ARGUMENT", f"there is no option {min(unknown)!r}; the options are {known}")
    if options.get("allow") is not None and not options["allow"]:
        raise refusal("INVALID_ARGUMENT", "`allow` is empty; name an app, or leave it out to allow all")
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, given in options.items()
        if name not in ("binary", "env") and given is not None
        for value in (given if isinstance(given, list | tuple | set | frozenset) else [given])
    ]


def _plain(value: Any) -> object:
    """Paths, and NumPy's numbers and arrays."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


class _Server:
    """The process and its calls. Its thread does not keep the connection alive."""

    def __init__(self, command: list[str], env: Mapping[str, str] | None) -> None:
        # In a session of its own, Ctrl+C cancels one call and not the whole process.
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        self.owner = os.getpid()
        self.calls: dict[int, Future[Reply]] = {}
        self.ended = False
        self.lock = threading.Lock()
        self.writing = threading.Lock()
        threading.Thread(target=self._read, name="deskhand", daemon=True).start()

    def _read(self) -> None:
        with cast(IO[bytes], self.process.stdout) as lines, suppress(ValueError):
            for line in lines:
                reply = json.loads(line)
                with self.lock:
                    call = self.calls.pop(reply["id"], None)
                if call:
                    call.set_result(reply)
        with self.lock:
            self.ended = True
            lost, self.calls = self.calls, {}
        message = "deskhand ended during the call, and its stderr says why; connect again"
        for call in lost.values():
            call.set_result({"error": {"code": "INTERNAL", "message": message, "sent": "maybe", "retry": "never"}})

    def write(self, line: str) -> None:
        stdin = cast(IO[bytes], self.process.stdin)
        # The reader reports a process that is gone.
        with self.writing, suppress(OSError, ValueError):
            stdin.write(f"{line}\n".encode())
            stdin.flush()

    def cancel(self, number: int) -> None:
        self.write(json.dumps({"cancel": number}))

    def end(self) -> None:
        if self.owner != os.getpid():
            return
        for number in list(self.calls):
            self.cancel(number)
        with self.writing, suppress(OSError):
            cast(IO[bytes], self.process.stdin).close()
        try:
            self.process.wait(SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class Connection:
    """It never starts a second process: that one would give the old refs to other elements."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._flags = _flags(options)
        self._numbers = itertools.count(1)
        self._starting = threading.Lock()
        self._server: _Server | None = None
        self._closed = False

    def _started(self) -> _Server:
        with self._starting:
            if self._closed:
                raise refusal("CONTROL_STOPPED", "this session was closed; `connect()` starts another")
            if self._server is None:
                command = [find_binary(self._options.get("binary")), "serve", *self._flags]
                self._server = _Server(command, self._options.get("env"))
                weakref.finalize(self, self._server.end)
            if self._server.owner != os.getpid():
                raise refusal("NOT_ALLOWED", "this session belongs to the parent process; call `connect()` here")
            return self._server

    def send(self, request: Mapping[str, object]) -> tuple[int, Future[Reply]]:
        number = next(self._numbers)
        try:
            line = json.dumps({"id": number, **request}, allow_nan=False, default=_plain)
        except (TypeError, ValueError) as error:
            raise refusal("INVALID_ARGUMENT", f"the arguments are not plain data: {error}") from None
        server, call = self._started(), Future[Reply]()
        call.set_running_or_notify_cancel()
        with server.lock:
            if server.ended:
                raise refusal("INTERNAL", "deskhand has ended, and its stderr says why; connect again")
            server.calls[number] = call
        server.write(line)
        return number, call

    def cancel(self, number: int) -> None:
        if self._server:
            self._server.cancel(number)

    @cached_property
    def folder(self) -> tempfile.TemporaryDirectory[str]:
        """For screenshots. Only this user can enter it."""
        return tempfile.TemporaryDirectory(prefix="deskhand-")

    def close(self) -> None:
        with self._starting:
            self._closed = True
        if self._server:
            self._server.end()
        if "folder" in vars(self):
            self.folder.cleanup()
