"""Replays a deskhand trace, and stops at the first mismatch."""

import os
import sys
from typing import Any, NoReturn

from deskhand import DeskhandError
from deskhand.sync import computer

PATIENCE = 10
"""Seconds that a window or an element may take to appear."""


def secret(variable: str, what: str) -> str:
    if variable not in os.environ:
        sys.exit(f"the trace left out {what}; set {variable}")
    return os.environ[variable]


def mismatch(number: int, why: object) -> NoReturn:
    sys.exit(f"step {number} does not match the trace: {why}")


def call(number: int, tool: str, args: dict[str, Any]) -> Any:
    try:
        return getattr(computer.tools, tool)(**args)
    except DeskhandError as error:
        mismatch(number, error)


def find(number: int, app: str, title: str) -> Any:
    return call(number, "list", {"app": app, "title": title, "one": True, "timeout": PATIENCE})["window"]["id"]


def step(
    number: int, tool: str, args: dict[str, Any], points: Any = None, size: Any = None, changes: bool = False
) -> None:
    """`points` lie in a window that had this `size`, or else on the desktop."""
    if points:
        shot = call(number, "screenshot", {"window": args.get("window"), "display": args.get("display")})
        image, origin = shot["image"], shot["window"]["bounds"] if size else {"x": 0, "y": 0}
        if size and [origin["width"], origin["height"]] != size:
            mismatch(number, f"the window was {size[0]}x{size[1]}")
        area, scale = image["area"], image["width"] / image["area"]["width"]
        path = [[(origin["x"] + x - area["x"]) * scale, (origin["y"] + y - area["y"]) * scale] for x, y in points]
        args |= {"frame": image["frame"]} | ({"path": path} if tool == "drag" else {"x": path[0][0], "y": path[0][1]})
    patience = {"timeout": PATIENCE} if args.keys() & {"target", "from"} else {}
    outcome = call(number, tool, patience | args)
    if changes and not outcome.get("changed"):
        mismatch(number, "nothing changed")
    print(f"{number}.", outcome["text"].partition("\n")[0])
