"""The computer toolset of Anthropic's SDK, for `client.beta.messages.tool_runner(tools=[...])`."""

import asyncio
import re
from typing import Any

from anthropic.tools import ToolError
from anthropic.tools import computer as sdk
from pydantic import BaseModel

from ..errors import DeskhandError
from ..root import Computer, ToolReply
from ..session import Async, Sync
from . import ask_person, image_of


def confirm_keyboard(call: sdk.BetaComputerConfirmContext) -> bool:
    """The SDK wants a confirmation of keyboard input. This one asks at the terminal."""
    keyboard = call.member in ("type", "key", "hold_key")
    return not keyboard or ask_person(f"The model wants to use the keyboard: {call.member} {call.input.to_dict()}")


def _arguments(name: str, input: BaseModel) -> dict[str, object]:
    return {**input.model_dump(mode="json", exclude_none=True), "action": name}


def _result(name: str, reply: ToolReply) -> sdk.BetaComputerMemberResult:
    if name in ("screenshot", "zoom"):
        return sdk.BetaScreenshotResult(data=image_of(reply))
    if name == "cursor_position":
        x, y = map(int, re.findall(r"-?\d+", reply["content"][0]["text"]))
        return sdk.BetaComputerCursorPositionResult(x=x, y=y)
    return None


class ComputerToolset(sdk.BetaAbstractComputerToolset20260801):
    """Takes the SDK's own options: `confirm`, `configs` and `tool_configs`."""

    def __init__(self, computer: Computer[Sync], **options: Any) -> None:
        super().__init__(**{"confirm": confirm_keyboard, **options})
        self._computer = computer

    def execute(self, context: sdk.BetaToolsetCallContext, name: str, input: BaseModel) -> sdk.BetaComputerMemberResult:
        try:
            return _result(name, self._computer.dialect("anthropic", "computer", _arguments(name, input)))
        except DeskhandError as error:
            raise ToolError(str(error)) from error


class AsyncComputerToolset(sdk.BetaAsyncAbstractComputerToolset20260801):
    """The same for `AsyncAnthropic`."""

    def __init__(self, computer: Computer[Async], **options: Any) -> None:
        super().__init__(**{"confirm": lambda call: asyncio.to_thread(confirm_keyboard, call), **options})
        self._computer = computer

    async def execute(
        self, context: sdk.BetaToolsetCallContext, name: str, input: BaseModel
    ) -> sdk.BetaComputerMemberResult:
        try:
            return _result(name, await self._computer.dialect("anthropic", "computer", _arguments(name, input)))
        except DeskhandError as error:
            raise ToolError(str(error)) from error
