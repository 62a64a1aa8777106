"""The `ComputerTool` of OpenAI's Agents SDK."""

import asyncio
from collections.abc import Sequence

from agents import AsyncComputer, Button, ComputerTool
from agents.tool import ComputerToolSafetyCheckData

from ..root import Computer
from ..session import Async
from . import Confirm, ask_person, image_of

Keys = Sequence[str] | None


class _Desktop(AsyncComputer):
    def __init__(self, computer: Computer[Async]) -> None:
        self._computer = computer

    async def _do(self, type: str, **fields: object) -> str:
        return image_of(await self._computer.dialect("openai", "computer", {"type": type, **fields}))

    async def screenshot(self) -> str:
        return await self._do("screenshot")

    async def click(self, x: int, y: int, button: Button, *, keys: Keys = None) -> None:
        await self._do("click", x=x, y=y, button=button, keys=keys)

    async def double_click(self, x: int, y: int, *, keys: Keys = None) -> None:
        await self._do("double_click", x=x, y=y, keys=keys)

    async def scroll(self, x: int, y: int, scroll_x: int, scroll_y: int, *, keys: Keys = None) -> None:
        await self._do("scroll", x=x, y=y, scroll_x=scroll_x, scroll_y=scroll_y, keys=keys)

    async def type(self, text: str) -> None:
        await self._do("type", text=text)

    async def wait(self) -> None:
        await self._do("wait")

    async def move(self, x: int, y: int, *, keys: Keys = None) -> None:
        await self._do("move", x=x, y=y, keys=keys)

    async def keypress(self, keys: list[str]) -> None:
        await self._do("keypress", keys=keys)

    async def drag(self, path: list[tuple[int, int]], *, keys: Keys = None) -> None:
        await self._do("drag", path=path, keys=keys)


def computer_tool(computer: Computer[Async], *, confirm: Confirm = ask_person) -> ComputerTool[AsyncComputer]:
    """A flagged action runs only once `confirm` has said yes. By itself, the SDK would run it unasked."""

    async def on_safety_check(data: ComputerToolSafetyCheckData) -> bool:
        check = data.safety_check
        return await asyncio.to_thread(confirm, check.message or check.code or check.id) is True

    return ComputerTool(_Desktop(computer), on_safety_check=on_safety_check)
