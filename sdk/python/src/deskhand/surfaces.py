"""Handles of what has pixels: windows and displays."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, TypedDict, Unpack

from .commands import Button, Format, Paste, Rect, Selection, WindowInfo
from .elements import ClickOptions, Element, InputOptions, Locator, Ref, chord, elements_of
from .errors import refusal
from .screenshots import Observation, Screenshot
from .session import Handle, Mode, Session, helper

PIXELS_PER_NOTCH = 100
LONGEST_HOLD = 100


class ScreenshotOptions(TypedDict, total=False):
    silent: bool
    maxSize: int
    marks: bool
    format: Format


class ZoomOptions(ScreenshotOptions, total=False):
    x: float
    y: float
    width: float
    height: float


class FindOptions(TypedDict, total=False):
    role: str
    value: str
    limit: int
    all: bool


class MenuItem(TypedDict):
    title: str
    enabled: bool
    checked: bool
    hasSubmenu: bool


def _notches(pixels: float) -> int:
    return int(math.copysign(max(1, int(abs(pixels) / PIXELS_PER_NOTCH + 0.5)), pixels)) if pixels else 0


def _held(*lists: str | Sequence[str]) -> list[str]:
    return [key for keys in lists for key in ([keys] if isinstance(keys, str) else keys)]


def _hold_for(duration: float) -> float:
    if 0 <= duration <= LONGEST_HOLD:
        return duration
    raise refusal("INVALID_ARGUMENT", f"`duration` must be from 0 to {LONGEST_HOLD} seconds")


class Surface(Handle[Mode]):
    """Every `x` and `y` is a pixel of the latest full screenshot of the same window or display."""

    def __init__(self, session: Session, **aim: str) -> None:
        super().__init__(session)
        self._aim = aim

    def _pixels(self) -> dict[str, object]:
        # The `active` display may change between a screenshot and a click, so pixels name their frame.
        return {**self._aim, "frame": self._session.frames.get(self._aim.get("display", ""))}

    async def _at(self, tool: str, x: float, y: float, options: Mapping[str, object], **args: object) -> None:
        # Without a point, input to a display would land wherever the pointer is.
        if not (isinstance(x, SupportsFloat) and isinstance(y, SupportsFloat)):
            raise refusal("INVALID_ARGUMENT", "`x` and `y` must be numbers")
        await self._session.act(tool, {**self._pixels(), **options, **args, "x": x, "y": y})

    async def _capture(self, options: dict[str, Any]) -> Screenshot:
        silent, size = options.pop("silent", False), options.pop("maxSize", None)
        outcome = await self._session.call("screenshot", {**options, **self._aim, "max_size": size})
        shot = Screenshot(self._session, outcome["image"])
        if "display" in self._aim and "region" not in options:
            self._session.frames[self._aim["display"]] = shot.frame
        return shot if silent else shot.show()

    @helper
    async def screenshot(self, **options: Unpack[ScreenshotOptions]) -> Screenshot:
        return await self._capture({**options})

    @helper
    async def zoom(self, region: Mapping[str, object] | None = None, **options: Unpack[ZoomOptions]) -> Screenshot:
        """A closer look at a part of the latest screenshot, which `x` and `y` still refer to."""
        given = {**(region or {}), **options}
        sides = [given.pop(side, None) for side in ("x", "y", "width", "height")]
        return await self._capture({**given, "region": sides})

    @helper
    async def click(self, x: float, y: float, **options: Unpack[ClickOptions]) -> None:
        await self._at("click", x, y, options)

    @helper
    async def doubleClick(self, x: float, y: float, **options: Unpack[ClickOptions]) -> None:
        await self._at("click", x, y, options, count=2)

    @helper
    async def move(self, x: float, y: float, **options: Unpack[InputOptions]) -> None:
        await self._at("click", x, y, options, count=0)

    @helper
    async def drag(
        self,
        path: Sequence[Sequence[float]],
        *,
        button: Button | None = None,
        modifiers: Sequence[str] = (),
        keys: Sequence[str] = (),
        **options: Unpack[InputOptions],
    ) -> Selection | None:
        """Gives the selection, where the drag selected text."""
        args = {"path": path, "button": button, "modifiers": _held(modifiers, keys), "quiet": True}
        return (await self._session.call("drag", {**self._pixels(), **options, **args})).get("selection")

    @helper
    async def scroll(
        self, x: float, y: float, *, dx: float = 0, dy: float = 0, **options: Unpack[InputOptions]
    ) -> None:
        """`dx` and `dy` are pixels to the right and down; 100 make one notch of the wheel."""
        await self._at("scroll", x, y, options, notches=[_notches(dx), _notches(dy)])

    @helper
    async def type(self, text: str, *, paste: Paste | None = None, **options: Unpack[InputOptions]) -> None:
        await self._session.act("type", {**self._aim, **options, "text": text, "paste": paste})

    @helper
    async def press(
        self, keys: str | Sequence[str], *, repeat: int | None = None, **options: Unpack[InputOptions]
    ) -> None:
        await self._session.act("key", {**self._aim, **options, "keys": chord(keys), "repeat": repeat})

    @helper
    async def holdKeys(self, keys: str | Sequence[str], *, duration: float, **options: Unpack[InputOptions]) -> None:
        """`duration` is in seconds."""
        await self._session.act("key", {**self._aim, **options, "keys": chord(keys), "hold": _hold_for(duration)})

    @helper
    async def holdMouse(
        self,
        x: float,
        y: float,
        *,
        duration: float,
        button: Button | None = None,
        keys: Sequence[str] = (),
        **options: Unpack[InputOptions],
    ) -> None:
        """`duration` is in seconds."""
        await self._at("click", x, y, options, button=button, modifiers=_held(keys), hold=_hold_for(duration))


class Display(Surface[Mode]):
    def __init__(self, session: Session, id: str, bounds: Rect | None = None) -> None:
        super().__init__(session, display=id)
        self.id = id
        self.bounds = bounds


class Menu(Handle[Mode]):
    """A window's menu bar."""

    def __init__(self, session: Session, window: str) -> None:
        super().__init__(session)
        self._window = window

    @helper
    async def items(self, path: Sequence[str] = ()) -> list[MenuItem]:
        outcome = await self._session.call("menu", {"window": self._window, "path": path, "list": True})
        return [
            MenuItem(
                title=item["name"],
                enabled="disabled" not in item["states"],
                checked="checked" in item["states"],
                hasSubmenu=item["role"] == "menu",
            )
            for item in outcome.get("elements", [])
        ]

    @helper
    async def select(self, path: Sequence[str], **options: Unpack[InputOptions]) -> None:
        await self._session.act("menu", {**options, "window": self._window, "path": path, "list": False})


class Window(Surface[Mode]):
    def __init__(self, session: Session, info: WindowInfo) -> None:
        super().__init__(session, window=info["id"])
        self.id = info["id"]
        self.app = info["app"]
        self.title = info["title"]
        self.pid = info["pid"]
        self.bounds = info["bounds"]
        self.focused = info["focused"]

    @property
    def menu(self) -> Menu[Mode]:
        return Menu(self._session, self.id)

    @helper
    async def ax(self, *, all: bool = False, maxDepth: int | None = None, query: str | None = None) -> str:
        """The tree as text, one element a line."""
        args = {**self._aim, "all": all, "depth": maxDepth, "query": query}
        return (await self._session.call("observe", args))["text"]

    @helper
    async def observe(self, *, silent: bool = False, all: bool = False, maxDepth: int | None = None) -> Observation:
        """A screenshot and the tree together."""
        outcome = await self._session.call("observe", {**self._aim, "all": all, "depth": maxDepth, "screenshot": True})
        seen = Observation(self._session, outcome["image"], outcome["text"], outcome.get("truncated", False))
        return seen if silent else seen.show()

    @helper
    async def find(self, *, title: str | None = None, **query: Unpack[FindOptions]) -> list[Element[Mode]]:
        return elements_of(self._session, await self._session.call("find", {**query, **self._aim, "name": title}))

    def ref(self, ref: str) -> Ref[Mode]:
        return Ref(self._session, ref)

    def locator(self, selector: str) -> Locator[Mode]:
        """In the tree's syntax: `button "Save"`, `row "Item 7" > checkbox`."""
        return Locator(self._session, selector, self.id)

    async def _perform(self, action: str, bounds: Rect | None = None) -> None:
        await self._session.act("perform", {**self._aim, "action": action, "bounds": bounds})

    @helper
    async def raise_(self) -> None:
        """Takes the user's focus. Input does not need it."""
        await self._perform("raise")

    @helper
    async def bringToCurrentSpace(self) -> None:
        await self._perform("bring")

    @helper
    async def minimize(self) -> None:
        await self._perform("minimize")

    @helper
    async def maximize(self) -> None:
        await self._perform("maximize")

    @helper
    async def restore(self) -> None:
        await self._perform("restore")

    @helper
    async def place(self, bounds: Rect) -> None:
        """In desktop coordinates."""
        await self._perform("place", bounds)

    @helper
    async def close(self) -> None:
        await self._perform("close")
