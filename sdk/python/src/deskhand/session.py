"""The way from a helper to the engine. Each helper is written once, as a coroutine, and serves both forms."""

from __future__ import annotations

import asyncio
import functools
import logging
import time
from collections.abc import Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast, overload

from .connection import Connection
from .errors import error_from

if TYPE_CHECKING:
    from .commands import Outcome

log = logging.getLogger("deskhand")


class Async:
    """As in `Window[Async]`: its helpers are awaited."""


class Sync:
    """As in `Window[Sync]`: its helpers block."""


Mode = TypeVar("Mode", bound=Async | Sync)
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result", covariant=True)


class Session:
    """A blocking session never suspends, so its coroutines need no event loop."""

    def __init__(self, connection: Connection, *, blocking: bool) -> None:
        self.connection = connection
        self.blocking = blocking
        self.frames: dict[str, str] = {}
        """The frame that each display's pixels refer to."""

    async def send(self, tool: str, args: Mapping[str, object], dialect: str | None = None) -> Any:
        number, call = self.connection.send({"tool": tool, "args": args, "dialect": dialect})
        try:
            reply = call.result() if self.blocking else await asyncio.wrap_future(call)
        except BaseException:
            self.connection.cancel(number)
            raise
        if "error" in reply:
            raise error_from(reply["error"], tool)
        outcome = reply["ok"]
        if "notice" in outcome:
            log.warning("%s", outcome["notice"])
        if outcome.get("route") == "takeover":
            log.info("%s", outcome["text"])
        return outcome

    async def call(self, tool: str, args: Mapping[str, object]) -> Outcome:
        return cast("Outcome", await self.send(tool, args))

    async def act(self, tool: str, args: Mapping[str, object]) -> None:
        """Acts without asking what changed. The engine lets the app settle before the next read."""
        await self.send(tool, {"quiet": True, **args})

    async def sleep(self, seconds: float) -> None:
        if self.blocking:
            time.sleep(seconds)
        else:
            await asyncio.sleep(seconds)

    async def offload(self, work: Callable[[], Result]) -> Result:
        """Runs blocking work without holding up an event loop."""
        return work() if self.blocking else await asyncio.to_thread(work)


class Handle(Generic[Mode]):
    def __init__(self, session: Session) -> None:
        self._session = session

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if not name.startswith("_"))
        return f"{type(self).__name__}({', '.join(fields)})"


class Helper(Protocol[Parameters, Result]):
    @overload
    def __get__(self, handle: Handle[Sync], owner: type) -> Callable[Parameters, Result]: ...
    @overload
    def __get__(self, handle: Handle[Async], owner: type) -> Callable[Parameters, Coroutine[Any, Any, Result]]: ...


def helper(method: Callable[Concatenate[Any, Parameters], Coroutine[Any, Any, Result]]) -> Helper[Parameters, Result]:
    @functools.wraps(method)
    def in_either_form(handle: Handle[Any], /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> object:
        coroutine = method(handle, *args, **kwargs)
        if not handle._session.blocking:
            return coroutine
        try:
            coroutine.send(None)
        except StopIteration as end:
            return end.value
        raise RuntimeError("a blocking helper waited for an event loop")

    return cast("Helper[Parameters, Result]", in_either_form)


def seconds(milliseconds: float | None) -> float | None:
    """Helpers take waits in milliseconds, and the engine in seconds."""
    return None if milliseconds is None else milliseconds / 1000
