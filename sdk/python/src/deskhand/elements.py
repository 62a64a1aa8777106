"""Handles of elements: by ref, and by a selector that the engine waits for."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from .commands import Button, Direction, ElementInfo, Outcome, Paste, Rect, Selection
from .errors import refusal
from .session import Async, Handle, Mode, Session, helper, seconds

EVERY_MATCH = 10_000


class InputOptions(TypedDict, total=False):
    takeover: bool


class ActOptions(InputOptions, total=False):
    timeout: float
    """Milliseconds that a locator waits."""


class ClickOptions(InputOptions, total=False):
    button: Button
    count: int
    modifiers: Sequence[str]
    menu: Sequence[str]


class ElementClickOptions(ActOptions, ClickOptions): ...


def chord(keys: str | Sequence[str]) -> str:
    return keys if isinstance(keys, str) else "+".join(keys)


def elements_of(session: Session, outcome: Outcome) -> list[Element[Any]]:
    return [Element(session, info) for info in outcome.get("elements", [])]


class Target(Handle[Mode]):
    """What can be done to an element, however it is named."""

    def __init__(self, session: Session, target: str, window: str | None = None) -> None:
        if not (isinstance(target, str) and target.strip()):
            raise refusal("INVALID_ARGUMENT", 'name an element by a string: e12, or button "Save"')
        super().__init__(session)
        self._target = target
        self._window = window
        self._aim = {"window": window, "target": target}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._target!r})"

    def _with(self, options: Mapping[str, Any]) -> dict[str, object]:
        return {**options, **self._aim, "timeout": seconds(options.get("timeout"))}

    async def _act(self, tool: str, options: Mapping[str, object], **args: object) -> None:
        await self._session.act(tool, self._with(options) | args)

    async def _info(self) -> ElementInfo:
        return (await self._session.call("inspect", self._aim))["target"]

    @helper
    async def value(self) -> str | None:
        """The whole value, however long. A password field has none."""
        return (await self._info())["value"]

    @helper
    async def textContent(self) -> str:
        """Its value or, for an element without one, its name."""
        return text_of(await self._info())

    @helper
    async def bounds(self) -> Rect | None:
        """In desktop coordinates, which are not a screenshot's pixels."""
        return (await self._info())["bounds"]

    @helper
    async def attributes(self) -> ElementInfo:
        return await self._info()

    @helper
    async def actions(self) -> Sequence[str]:
        return (await self._info())["actions"]

    @helper
    async def isChecked(self) -> bool:
        return "checked" in (await self._info())["states"]

    @helper
    async def isEnabled(self) -> bool:
        return "disabled" not in (await self._info())["states"]

    @helper
    async def element(self) -> Element[Mode]:
        """The element as it is now, with its `role`, `title` and so on."""
        return Element(self._session, await self._info())

    @helper
    async def parent(self) -> Element[Mode] | None:
        parent = (await self._info())["parent"]
        return Element(self._session, await Ref(self._session, parent)._info()) if parent else None

    @helper
    async def children(self) -> list[Element[Mode]]:
        return elements_of(self._session, await self._session.call("inspect", self._aim))

    @helper
    async def setValue(self, value: str | float | bool, **options: Unpack[ActOptions]) -> None:
        """Sets a text, a number, a checked state or an option, and reads it back."""
        await self._act("set", options, value=value)

    fill = selectOption = setValue

    @helper
    async def check(self, **options: Unpack[ActOptions]) -> None:
        await self._act("set", options, value=True)

    @helper
    async def uncheck(self, **options: Unpack[ActOptions]) -> None:
        await self._act("set", options, value=False)

    @helper
    async def selectText(
        self,
        text: str | None = None,
        *,
        prefix: str | None = None,
        suffix: str | None = None,
        select: Literal["text", "start", "end"] = "text",
        **options: Unpack[ActOptions],
    ) -> Selection:
        """Without `text`, selects all of it."""
        args = {"text": text, "prefix": prefix, "suffix": suffix, "caret": None if select == "text" else select}
        return (await self._session.call("select", {**self._with(options), **args, "quiet": True}))["selection"]

    @helper
    async def perform(self, action: str, **options: Unpack[ActOptions]) -> None:
        """Does one of `actions()`."""
        await self._act("perform", options, action=action)

    @helper
    async def press(
        self, keys: str | Sequence[str] | None = None, *, menu: Sequence[str] = (), **options: Unpack[ActOptions]
    ) -> None:
        """With keys, presses them in this element. Without, does its own press, or picks from the `menu` it opens."""
        if keys is not None:
            await self._act("key", options, keys=chord(keys))
        elif menu:
            await self._act("click", options, menu=menu)
        else:
            await self._act("perform", options, action="press")

    @helper
    async def type(self, text: str, *, paste: Paste | None = None, **options: Unpack[ActOptions]) -> None:
        await self._act("type", options, text=text, paste=paste)

    @helper
    async def click(self, **options: Unpack[ElementClickOptions]) -> None:
        await self._act("click", options)

    @helper
    async def doubleClick(self, **options: Unpack[ElementClickOptions]) -> None:
        await self._act("click", options, count=2)

    @helper
    async def hover(self, **options: Unpack[ActOptions]) -> None:
        await self._act("click", options, count=0)

    @helper
    async def focus(self, **options: Unpack[ActOptions]) -> None:
        await self._act("perform", options, action="focus")

    @helper
    async def scroll(
        self, direction: Direction | None = None, *, pages: float | None = None, **options: Unpack[ActOptions]
    ) -> None:
        """Without a direction, scrolls it into view."""
        await self._act("scroll", options, direction=direction, pages=pages)

    @helper
    async def dragTo(
        self, other: Target[Mode], *, modifiers: Sequence[str] = (), **options: Unpack[ActOptions]
    ) -> None:
        if other._window not in (None, self._window):
            other = Ref(self._session, (await other._info())["ref"])
        ends = {"from": self._target, "to": other._target}
        await self._act("drag", options, target=None, modifiers=modifiers, **ends)

    def locator(self, selector: str) -> Locator[Mode]:
        """What matches inside it."""
        return Locator(self._session, f"{self._target} > {selector}", self._window)


def text_of(info: ElementInfo) -> str:
    return info["name"] if info["value"] is None else info["value"]


class Element(Target[Mode]):
    """One element, with what was true of it when it was read."""

    def __init__(self, session: Session, info: ElementInfo) -> None:
        super().__init__(session, info["ref"])
        self.ref = info["ref"]
        self.role = info["role"]
        self.nativeRole = info["native_role"]
        self.title = info["name"]
        self.description = info["description"]
        self.enabled = "disabled" not in info["states"]
        self.focused = "focused" in info["states"]
        self.childCount = info["child_count"]

    def __repr__(self) -> str:
        return f"<Element {self.ref} {self.role} {self.title!r}>"


class Ref(Target[Mode]):
    """A ref that has not been read. Its helpers work at once; awaiting it gives the element."""

    def __await__(self: Ref[Async]) -> Generator[Any, None, Element[Async]]:
        return self.element().__await__()


class Locator(Target[Mode]):
    """A selector. Each use looks for its element anew, and waits for it."""

    def nth(self, index: int) -> Locator[Mode]:
        """Counted from 0."""
        return Locator(self._session, f"{self._target} #{index + 1}", self._window)

    def first(self) -> Locator[Mode]:
        return self.nth(0)

    async def _all(self) -> list[Element[Mode]]:
        return elements_of(self._session, await self._session.call("find", {**self._aim, "limit": EVERY_MATCH}))

    @helper
    async def all(self) -> list[Element[Mode]]:
        """The elements that match now."""
        return await self._all()

    @helper
    async def count(self) -> int:
        return len(await self._all())

    @helper
    async def isVisible(self) -> bool:
        return bool(await self._all())

    @helper
    async def waitFor(self, *, state: Literal["visible", "hidden"] = "visible", timeout: float | None = None) -> None:
        if state not in ("visible", "hidden"):
            raise refusal("INVALID_ARGUMENT", "`state` must be visible or hidden")
        await self._session.call("wait", {**self._aim, "gone": state == "hidden", "timeout": seconds(timeout)})
