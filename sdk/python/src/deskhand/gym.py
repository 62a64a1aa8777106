"""A private desktop as a Gymnasium environment. Needs the extra `gym`."""

import base64
import io
import json
from collections.abc import Callable, Mapping
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from PIL import Image

from .connection import Options
from .errors import DeskhandError, refusal
from .seat import Seat as Seat

Observation = dict[str, Any]
Action = str | Mapping[str, Any]
TOOLS = "list observe screenshot wait open click type key set select scroll drag perform menu clipboard".split()


class AnyText(spaces.Text):
    """Gymnasium's own text has a fixed alphabet, and apps have none."""

    def __init__(self) -> None:
        super().__init__(max_length=64, min_length=0)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class DesktopEnv(gymnasium.Env[Observation, Action]):
    """Each episode has a fresh desktop.

    `setup(seat, random)` starts the apps and returns the goal in words. `score(seat)` gives each step's reward and
    whether the episode is over. The other keywords are those of `connect`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}

    def __init__(
        self,
        setup: Callable[[Seat, np.random.Generator], str],
        score: Callable[[Seat], tuple[float, bool]],
        *,
        size: tuple[int, int] = (1280, 800),
        pixels: bool = False,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._setup, self._score, self._size, self._pixels, self._options = setup, score, size, pixels, options
        self._goal = ""
        self.seat: Seat | None = None
        self.render_mode = render_mode
        self._shape = (size[1], size[0], 3)
        parts: dict[str, spaces.Space[Any]] = {"goal": AnyText(), "text": AnyText()}
        if pixels:
            parts["screen"] = spaces.Box(0, 255, self._shape, np.uint8)
        self.observation_space = spaces.Dict(parts)
        self.action_space = AnyText()

    def _seat(self) -> Seat:
        if self.seat is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self.seat

    def _screen(self) -> Any:
        shot = self._seat().computer.tools.screenshot(display="all", max_size=max(self._size), peek=True)
        return np.array(Image.open(io.BytesIO(base64.b64decode(shot["image"]["data"]))))

    def _observation(self, text: str) -> Observation:
        return {"goal": self._goal, "text": text} | ({"screen": self._screen()} if self._pixels else {})

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        self.seat = seat = Seat("{}x{}".format(*self._size), **self._options)
        self._goal = self._setup(seat, self.np_random)
        first = seat.computer.tools.observe() if seat.computer.windows() else seat.computer.tools.list()
        return self._observation(first["text"]), {}

    def _act(self, action: Action) -> str:
        try:
            call: Any = json.loads(action) if isinstance(action, str) else action
            tool, args = call["tool"], dict(call.get("args") or {})
            if tool not in TOOLS:
                raise KeyError(tool)
        except (ValueError, TypeError, KeyError):
            form = '{"tool": NAME, "args": {...}}'
            raise refusal("INVALID_ARGUMENT", f"an action is {form}, with one of {', '.join(TOOLS)}") from None
        tools = self._seat().computer.tools
        if self._pixels and "window" not in args and ("x" in args or tool == "drag" and "path" in args):
            # Pixels of `screen` are those of the whole display.
            args.setdefault("frame", tools.screenshot(display="all", max_size=max(self._size))["image"]["frame"])
        return str(getattr(tools, tool)(**args)["text"])

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A refused action is an observation like any other. A desktop that died truncates the episode."""
        seat, info = self._seat(), {}
        try:
            text = self._act(action)
        except DeskhandError as error:
            text, info["error"] = str(error), error.code
        if not seat.is_alive():
            self.close()
            blank = {"screen": np.zeros(self._shape, np.uint8)} if self._pixels else {}
            return {"goal": self._goal, "text": text} | blank, 0.0, False, True, {"error": "NO_DESKTOP"}
        reward, over = self._score(seat)
        return self._observation(text), float(reward), bool(over), False, info

    def render(self) -> Any:
        return self._screen() if self.render_mode else None

    def close(self) -> None:
        if self.seat:
            self.seat.close()
        self.seat = None
