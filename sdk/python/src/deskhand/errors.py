"""Errors: one class for each of the engine's codes, and the finer names that cut across them."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .commands import Code, Failure


class DeskhandError(Exception):
    """Unless `sent` is `no`, input may have reached the app: look before you repeat the action."""

    code: Code

    def __init__(self, failure: Failure, tool: str = "run") -> None:
        super().__init__("{code}: {message} (sent: {sent}, retry: {retry})".format_map(failure))
        self.code = failure["code"]
        self.detail = failure["message"]
        self.sent = failure["sent"]
        self.retry = failure["retry"]
        self._origin = (failure, tool)

    def __reduce__(self) -> tuple[Any, ...]:
        return error_from, self._origin


class InvalidKey(DeskhandError):
    """A key's name is not known."""


class AxFailed(DeskhandError):
    """The element refused an accessibility action."""


class AxUnconfirmed(DeskhandError):
    """An accessibility action may have taken effect."""


class InputFailed(DeskhandError):
    """Some of the input may have been delivered."""


class ExpectationFailed(DeskhandError, AssertionError):
    """What `expect` waited for did not come true."""


def _finer_kind(failure: Failure, tool: str) -> type | None:
    code = failure["code"]
    if tool in ("run", "open") or code in ("USER_INTERVENED", "CONTROL_STOPPED"):
        return None
    if tool == "expect":
        return ExpectationFailed
    if code == "INVALID_ARGUMENT":
        return InvalidKey if "is not a key" in failure["message"] else None
    semantic = tool in ("set", "select", "perform")
    if failure["sent"] != "no":
        return AxUnconfirmed if semantic else InputFailed
    return AxFailed if semantic and code in ("NOT_ACTIONABLE", "UNSUPPORTED") else None


@cache
def _kind(code: Code, finer: type | None) -> type[DeskhandError]:
    coded = next((kind for kind in DeskhandError.__subclasses__() if vars(kind).get("code") == code), DeskhandError)
    return type(finer.__name__, (finer, coded), {"__module__": __name__}) if finer else coded


def error_from(failure: Failure, tool: str = "run") -> DeskhandError:
    return _kind(failure["code"], _finer_kind(failure, tool))(failure, tool)


def refusal(code: Code, message: str) -> DeskhandError:
    """An error for which nothing was sent."""
    return error_from({"code": code, "message": message, "sent": "no", "retry": "never"})
