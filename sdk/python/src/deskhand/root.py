"""The `computer` object: the desktop as a whole, and the way to every handle."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Generic, NotRequired, Self, TypedDict, Unpack

from .commands import Answer, AppInfo, NotFound, Rect, Status, Tools
from .elements import Element, Ref
from .errors import error_from, refusal
from .screenshots import Screenshot
from .session import Handle, Mode, Session, helper, seconds
from .surfaces import Display, Surface, Window

LISTED_WINDOWS = 48
LONGEST_WINDOW_WAIT = 10_000


class WindowFilter(TypedDict, total=False):
    app: str
    title: str


class WindowChoice(WindowFilter, total=False):
    id: str
    wait: float
    """Milliseconds to keep looking."""


class WindowRecord(Rect):
    id: str
    app: str
    title: str
    pid: int
    focused: bool


class DisplayRecord(Rect):
    id: str
    name: str
    scale: float
    primary: bool


class Application(AppInfo):
    running: bool


class Opened(Application, Generic[Mode]):
    window: Window[Mode] | None


class Grant(TypedDict):
    active: bool
    reason: NotRequired[Answer | None]


class ToolReply(TypedDict):
    """As an MCP client would get it, with the facts for programs."""

    content: list[dict[str, str]]
    structuredContent: NotRequired[Any]


def _application(app: AppInfo) -> Application:
    return {**app, "running": bool(app["pids"])}


def _flattened(info: Mapping[str, Any], *fields: str) -> Any:
    return {field: info[field] for field in fields} | info["bounds"]


async def _status(session: Session, **args: object) -> Status:
    return (await session.call("control", args))["status"]


class Apps(Handle[Mode]):
    @helper
    async def list(self, *, query: str | None = None, runningOnly: bool = False) -> Sequence[Application]:
        apps = (await self._session.call("list", {"what": "apps", "query": query})).get("apps", [])
        return [_application(app) for app in apps if app["pids"] or not runningOnly]

    @helper
    async def open(
        self, what: str | os.PathLike[str], *, app: str | None = None, activate: bool = False, reveal: bool = False
    ) -> Opened[Mode]:
        """`what` is an app's name, id or path, or a file, a folder or a URL."""
        named = {"app": app, "path": what} if app or reveal else {"app": what}
        outcome = await self._session.call("open", {**named, "activate": activate, "reveal": reveal})
        window: Window[Mode] | None = Window(self._session, outcome["window"]) if "window" in outcome else None
        unknown = AppInfo(id="", name="", title="", path="", pids=[], active=False)
        return {**_application(outcome.get("apps", [unknown])[0]), "window": window}


class Clipboard(Handle[Mode]):
    @helper
    async def read(self) -> str:
        return (await self._session.call("clipboard", {})).get("value") or ""

    @helper
    async def write(self, text: str) -> None:
        if text is None:
            raise refusal("INVALID_ARGUMENT", "clipboard.write needs a text")
        await self._session.call("clipboard", {"clear": True} if text == "" else {"text": text})


class Control(Handle[Mode]):
    @helper
    async def acquire(self, *, reason: str | None = None) -> Grant:
        """Asks the person for real input."""
        status = await _status(self._session, action="acquire", reason=reason)
        return {"active": True} if status["acquired"] else {"active": False, "reason": status["answer"]}

    @helper
    async def release(self) -> None:
        await _status(self._session, action="release")

    @helper
    async def state(self) -> Grant:
        return {"active": (await _status(self._session))["acquired"]}


async def call_dialect(session: Session, dialect: str, tool: str, args: Mapping[str, object]) -> ToolReply:
    reply = await session.send(tool, args, dialect)
    if reply["isError"]:
        raise error_from(reply["error"]) if "error" in reply else refusal("INTERNAL", reply["content"][0]["text"])
    result: ToolReply = reply
    return result


class Computer(Surface[Mode]):
    """Its own pointer and keyboard helpers use the user's real ones. Those of a window work in the background."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, display="active")
        self.tools: Tools[Mode] = Tools(session)
        self.apps: Apps[Mode] = Apps(session)
        self.clipboard: Clipboard[Mode] = Clipboard(session)
        self.control: Control[Mode] = Control(session)

    def __repr__(self) -> str:
        return f"<Computer, {'sync' if self._session.blocking else 'async'}>"

    @helper
    async def capabilities(self) -> dict[str, Any]:
        status = await _status(self._session)
        can = status["desktop"]["capabilities"]
        return {
            "platform": status["desktop"]["platform"],
            "private": status["desktop"]["private"],
            "ax": can["accessibility"],
            "capture": can["capture"],
            "input": can["real_input"],
            "backgroundInput": can["background_input"],
            "applications": True,
            "menus": can["accessibility"],
            "heldInput": can["real_input"],
            "spaces": can["workspaces"],
            "globalEscape": can["escape"],
            "screenLocked": status["locked"],
            "readOnly": status["read_only"],
            "takeover": status["takeover"],
            "permissions": status["checks"],
        }

    @helper
    async def displays(self) -> list[DisplayRecord]:
        displays = (await self._session.call("list", {"what": "displays"})).get("displays", [])
        return [_flattened(display, "id", "name", "scale", "primary") for display in displays]

    @helper
    async def display(self, id: str = "active") -> Display[Mode]:
        """`id` is a display's id, `active` or `all`."""
        if id in ("active", "all"):
            return Display(self._session, id)
        displays = (await self._session.call("list", {"what": "displays"})).get("displays", [])
        bounds = {display["id"]: display["bounds"] for display in displays}
        if id not in bounds:
            raise refusal("NOT_FOUND", f"there is no display {id}; use active, all or one of {', '.join(bounds)}")
        return Display(self._session, id, bounds[id])

    @helper
    async def windows(self, filter: WindowFilter | None = None, /, **more: Unpack[WindowFilter]) -> list[WindowRecord]:
        """Plain records, front to back. `window(id)` gives a handle."""
        windows = (await self._session.call("list", {**(filter or {}), **more})).get("windows", [])
        return [_flattened(window, "id", "app", "title", "pid", "focused") for window in windows[:LISTED_WINDOWS]]

    @helper
    async def window(self, which: str | WindowChoice | None = None, /, **more: Unpack[WindowChoice]) -> Window[Mode]:
        """The one window that matches."""
        args: dict[str, Any] = {**(which if isinstance(which, Mapping) else {"id": which}), **more}
        timeout = seconds(min(args.pop("wait", 0), LONGEST_WINDOW_WAIT))
        outcome = await self._session.call("list", {**args, "one": True, "timeout": timeout})
        return Window(self._session, outcome["window"])

    @helper
    async def focusedWindow(self) -> Window[Mode] | None:
        windows = (await self._session.call("list", {})).get("windows", [])
        return next((Window(self._session, window) for window in windows if window["focused"]), None)

    async def _inspect(self, **args: object) -> Element[Mode] | None:
        try:
            outcome = await self._session.call("inspect", args)
        except NotFound:
            return None
        return Element(self._session, outcome["target"]) if "target" in outcome else None

    @helper
    async def elementAt(self, x: float, y: float) -> Element[Mode] | None:
        """In desktop coordinates, as `bounds` are."""
        return await self._inspect(point=[round(x), round(y)])

    @helper
    async def focusedElement(self) -> Element[Mode] | None:
        return await self._inspect()

    def ref(self, ref: str) -> Ref[Mode]:
        return Ref(self._session, ref)

    @helper
    async def run(
        self, code: str, *, args: Sequence[object] = (), read_only: bool = False, timeout: float | None = None
    ) -> Any:
        """Runs JavaScript in the sandbox, prints what it logged and returns its value. `timeout` is in seconds."""
        if not isinstance(code, str):
            raise refusal("INVALID_ARGUMENT", "run takes JavaScript code as a string")
        code = f"globalThis.args = {json.dumps(args)}; {code}"
        outcome = await self._session.call("run", {"code": code, "read_only": read_only, "timeout": timeout})
        print(outcome.get("printed", ""), end="")
        if "image" in outcome:
            Screenshot(self._session, outcome["image"]).show()
        return outcome.get("value")

    @helper
    async def dialect(self, name: str, tool: str, args: Mapping[str, object]) -> ToolReply:
        """Calls a tool of another vocabulary, such as `anthropic`."""
        return await call_dialect(self._session, name, tool, args)

    @helper
    async def close(self) -> None:
        """Ends the session. Later calls fail."""
        await self._session.offload(self._session.connection.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.offload(self._session.connection.close)
