"""All that a policy has: deskhand's tools, and small helpers that read their replies."""

import base64
import io
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PIL import Image

from deskhand.commands import Outcome

T = TypeVar("T")
Point = tuple[float, float]
PATIENCE_S = 10
STRING = r'"(?:[^"\\]|\\.)*"'
LINE = re.compile(rf"^( *)- (\w+)(?: ({STRING}))? \[ref=(e\d+)\](?:: ({STRING}))?(.*)$", re.MULTILINE)


class Stuck(Exception):
    """The page does not show what the policy needs."""


@dataclass
class Line:
    """One line of a tree, as a model reads it."""

    depth: int
    role: str
    name: str
    ref: str
    value: str
    notes: str


@dataclass
class Box:
    """In pixels of the window's screenshot."""

    x: int
    y: int
    width: int
    height: int

    def at(self, across: float = 0.5, down: float = 0.5) -> Point:
        return int(self.x + across * self.width), int(self.y + down * self.height)


def until(look: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (seen := look()):
        if time.monotonic() > deadline:
            raise Stuck(f"the page does not show {what}")
        time.sleep(0.05)
    return seen


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


class Page:
    def __init__(self, tools: Any) -> None:
        self._tools = tools
        self.transcript: list[str] = []

    def call(self, tool: str, **args: Any) -> Outcome:
        args = {name: value.ref if isinstance(value, Line) else value for name, value in args.items()}
        self.transcript.append(f"> {tool} {json.dumps(args, ensure_ascii=False)}")
        outcome: Outcome = getattr(self._tools, tool)(window="chromium", **args)
        self.transcript[-1] += f"\n{outcome['text']}"
        return outcome

    def tree(self, **args: Any) -> list[Line]:
        """Below the document, and without the suite's scoreboard."""
        lines = [
            Line(len(indent) // 2, role, json.loads(name or '""'), ref, json.loads(value or '""'), notes)
            for indent, role, name, ref, value, notes in LINE.findall(self.call("observe", **args)["text"])
        ]
        names = [line.name for line in lines]
        if "Last reward:" in names:
            del lines[names.index("Last reward:") - 1 : names.index("Episodes done:") + 2]
        return lines[[line.role for line in lines].index("document") + 1 :]

    def now(self, role: str = r"\w+", name: str = ".*", **args: Any) -> list[Line]:
        """The lines whose role and name fit these patterns."""
        return [line for line in self.tree(**args) if re.fullmatch(role, line.role) and re.fullmatch(name, line.name)]

    def find(self, role: str = r"\w+", name: str = ".*", **args: Any) -> list[Line]:
        """As `now`, but waits for at least one."""
        return until(lambda: self.now(role, name, **args), f"{role} {name}")

    def named(self, role: str, name: str, **args: Any) -> Line:
        """The last of them, since the instruction comes first and may have the same words."""
        return self.find(role, re.escape(name), **args)[-1]

    def read(self, pattern: str) -> list[str]:
        """The groups of a pattern in the page's text. A line may end at any of its spaces and quotes."""
        loose = re.compile(pattern.replace(" ", r"\s*").replace('"', r'\s*"\s*'))
        found = until(lambda: loose.search("\n".join(line.name for line in self.now("text"))), pattern)
        return [(group or "").strip() for group in found.groups()]

    def value(self, target: Line | str) -> str:
        """All of it, where a tree shows only its start."""
        return json.loads(re.findall(STRING, self.call("observe", target=target)["text"])[-1])  # type: ignore[no-any-return]

    def box(self, target: Line | str) -> Box:
        outcome: Any = self.call("inspect", target=target)
        own, window = outcome["target"]["bounds"], outcome["window"]["bounds"]
        return Box(own["x"] - window["x"], own["y"] - window["y"], own["width"], own["height"])

    def picture(self) -> Image.Image:
        outcome: Any = self.call("screenshot")
        return Image.open(io.BytesIO(base64.b64decode(outcome["image"]["data"]))).convert("RGB")

    def click(self, target: Line | str, **args: Any) -> str:
        return self.call("click", target=target, **args)["text"]

    def click_at(self, point: Point, **args: Any) -> str:
        return self.call("click", x=point[0], y=point[1], **args)["text"]

    def set(self, target: Line | str, value: object) -> None:
        self.call("set", target=target, value=str(value))

    def type(self, target: Line | str, text: str) -> None:
        self.call("type", target=target, text=text)

    def key(self, keys: str, **args: Any) -> None:
        self.call("key", keys=keys, **args)

    def drag(self, *path: Point) -> None:
        self.call("drag", path=path)

    def submit(self) -> None:
        self.click('button "Submit"')

    def answer(self, value: object) -> None:
        self.set("textfield", value)
        self.submit()


Policy = Callable[[Page], None]
POLICIES: dict[str, Policy] = {}


def solves(tasks: str) -> Callable[[Policy], Policy]:
    def register(policy: Policy) -> Policy:
        POLICIES.update(dict.fromkeys(tasks.split(), policy))
        return policy

    return register
