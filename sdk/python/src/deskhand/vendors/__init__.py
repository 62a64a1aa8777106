"""Adapters for the model vendors' own SDKs. Each module needs its vendor's package."""

import sys
from collections.abc import Callable
from typing import Any

from ..errors import DeskhandError, refusal
from ..root import Computer, ToolReply
from ..session import Handle, Mode

Confirm = Callable[[str], bool]
"""Puts a vendor's safety question to the person."""

_MODEL_CAN_MEND = {"INVALID_ARGUMENT", "NOT_FOUND", "STALE_FRAME", "NOT_ACTIONABLE", "TIMEOUT", "APP_NOT_RESPONDING"}


def ask_person(question: str) -> bool:
    """Asks at the terminal. Without one, the answer is no."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    printable = "".join(letter if letter.isprintable() else " " for letter in question)
    try:
        return input(f"{printable}\nGo ahead? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def image_of(reply: ToolReply) -> str:
    """Base64, or empty."""
    return next((block["data"] for block in reply["content"] if block["type"] == "image"), "")


def for_the_model(error: DeskhandError) -> DeskhandError:
    """Raises what only the person can mend, such as a stop, so that the loop ends."""
    if error.code not in _MODEL_CAN_MEND:
        raise error
    return error


class Adapter(Handle[Mode]):
    """Its helpers are async or sync as its `computer` is."""

    def __init__(self, computer: Computer[Mode], *, confirm: Confirm = ask_person) -> None:
        super().__init__(computer._session)
        self._confirm = confirm

    async def _require_consent(self, question: str) -> None:
        # Only a plain yes counts: a coroutine or the string "no" would be truthy.
        answer: Any = await self._session.offload(lambda: self._confirm(question))
        if answer is not True:
            raise refusal("NOT_ALLOWED", f"the model's action needs the person's consent, and has none: {question}")
