"""Assertions that wait. Each is the engine's `wait` command with a filter on the selector."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from .commands import ElementInfo, Timeout
from .elements import EVERY_MATCH, Target, text_of
from .errors import DeskhandError, error_from, refusal
from .session import Handle, Mode, Session, helper, seconds
from .surfaces import Window

PATIENCE = 5000
INTERVAL = 0.025
Seen = TypeVar("Seen")


def _failed(message: str) -> DeskhandError:
    return error_from({"code": "TIMEOUT", "message": message, "sent": "no", "retry": "reobserve"}, "expect")


def _literal(value: object) -> str:
    if isinstance(value, str | int | float):
        return str(value)
    raise refusal("INVALID_ARGUMENT", "this assertion takes a string; toHaveText takes a pattern")


class Expectation(Handle[Mode]):
    """After `timeout` milliseconds, one that does not hold raises what is both `Timeout` and `AssertionError`."""

    def __init__(self, session: Session, aim: Mapping[str, str | None], negated: bool) -> None:
        super().__init__(session)
        self._aim = aim
        self._negated = negated

    @property
    def not_(self) -> Expectation[Mode]:
        return Expectation(self._session, self._aim, not self._negated)

    async def _wait(self, timeout: float, **condition: object) -> None:
        try:
            await self._session.call(
                "wait", {**self._aim, "gone": self._negated, **condition, "timeout": seconds(timeout)}
            )
        except Timeout as late:
            raise _failed(late.detail) from None

    def _filtered(self, filter: str) -> str:
        if target := self._aim.get("target"):
            return target + filter
        raise refusal("INVALID_ARGUMENT", "this assertion is for an element, not for a window")

    async def _is(self, state: str, timeout: float, wanted: bool = True) -> None:
        target = self._filtered(f" ({'not ' if wanted == self._negated else ''}{state})")
        await self._wait(timeout, target=target, gone=False)

    async def _has(self, timeout: float, **condition: object) -> None:
        # A negated condition would also hold of an element that is not there.
        if self._negated:
            await self._wait(timeout, gone=False)
        await self._wait(timeout, **condition)

    @helper
    async def toBeVisible(self, *, timeout: float = PATIENCE) -> None:
        await self._wait(timeout)

    @helper
    async def toBeHidden(self, *, timeout: float = PATIENCE) -> None:
        await self.not_._wait(timeout)

    @helper
    async def toBeEnabled(self, *, timeout: float = PATIENCE) -> None:
        await self._is("disabled", timeout, wanted=False)

    @helper
    async def toBeDisabled(self, *, timeout: float = PATIENCE) -> None:
        await self._is("disabled", timeout)

    @helper
    async def toBeChecked(self, *, checked: bool = True, timeout: float = PATIENCE) -> None:
        await self._is("checked", timeout, checked)

    @helper
    async def toBeFocused(self, *, timeout: float = PATIENCE) -> None:
        await self._is("focused", timeout)

    @helper
    async def toBeSelected(self, *, timeout: float = PATIENCE) -> None:
        await self._is("selected", timeout)

    @helper
    async def toHaveValue(self, value: str | float, *, timeout: float = PATIENCE) -> None:
        await self._has(timeout, target=self._filtered(f": {json.dumps(_literal(value), ensure_ascii=False)}"))

    @helper
    async def toContainText(self, text: str, *, timeout: float = PATIENCE) -> None:
        """`text` is part of any name or value in it."""
        await self._has(timeout, text=_literal(text))

    @helper
    async def toHaveText(self, text: str | re.Pattern[str], *, timeout: float = PATIENCE) -> None:
        """`text` is the whole of its `textContent()`, or a pattern."""

        async def read() -> str | None:
            if not await self._matches():
                return None
            return text_of((await self._session.call("inspect", self._aim))["target"])

        def fits(seen: str) -> bool:
            return bool(text.search(seen)) if isinstance(text, re.Pattern) else seen == text

        await self._poll(f"the text {text!r}", read, fits, timeout)

    @helper
    async def toHaveCount(self, count: int, *, timeout: float = PATIENCE) -> None:
        async def read() -> int:
            return len(await self._matches())

        await self._poll(f"{count} matches", read, lambda seen: seen == count, timeout)

    async def _matches(self) -> Sequence[ElementInfo]:
        args = {**self._aim, "target": self._filtered(""), "limit": EVERY_MATCH}
        return (await self._session.call("find", args)).get("elements", [])

    async def _poll(
        self, wanted: str, read: Callable[[], Awaitable[Seen | None]], fits: Callable[[Seen], bool], timeout: float
    ) -> None:
        """For what no selector can say."""
        deadline = time.monotonic() + timeout / 1000
        while (seen := await read()) is None or fits(seen) == self._negated:
            if time.monotonic() >= deadline:
                expected = f"expected {self._aim['target']} {'not ' if self._negated else ''}to have {wanted}"
                raise _failed(f"{expected}, but saw {'no such element' if seen is None else repr(seen)}")
            await self._session.sleep(INTERVAL)


def expect(subject: Target[Mode] | Window[Mode]) -> Expectation[Mode]:
    if isinstance(subject, Target | Window):
        return Expectation(subject._session, subject._aim, negated=False)
    raise refusal("INVALID_ARGUMENT", "expect takes a locator, an element or a window; check values with assert")
