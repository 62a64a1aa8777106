import json
import os
import subprocess

import pytest
from gymnasium.utils.env_checker import check_env

from deskhand import find_binary
from deskhand.gym import DesktopEnv


def setup(seat, random):
    (seat.folder / "note.txt").touch()
    seat.computer.tools.open(app="mousepad", path=str(seat.folder / "note.txt"))
    return f"Write é{random.integers(1000)} and save"


def score(seat):
    saved = (seat.folder / "note.txt").read_text().startswith("é")
    return saved, saved


@pytest.mark.filterwarnings("ignore:.*spec")
def test_it_passes_gymnasiums_checker():
    with DesktopEnv(lambda _, random: f"{random.integers(9)}", lambda _: (0, False), size=(64, 80), pixels=True) as env:
        check_env(env)


def test_an_episode_is_scored_and_a_dead_desktop_only_truncates_it():
    with DesktopEnv(setup, score, pixels=True) as env:
        seen, _ = env.reset(seed=1)
        assert "textarea" in seen["text"] and seen["screen"].shape == (800, 1280, 3) and seen["screen"].any()
        seen, reward, over, cut, info = env.step("nonsense")
        assert (reward, over, cut, info) == (0, False, False, {"error": "INVALID_ARGUMENT"})
        seen, *_ = env.step({"tool": "click", "args": {"x": 640, "y": 450}})
        assert seen["text"].startswith("clicked")
        env.step(json.dumps({"tool": "type", "args": {"window": "mousepad", "text": seen["goal"].split()[1]}}))
        env.step({"tool": "menu", "args": {"path": ["File", "Save"]}})
        _, reward, over, cut, _ = env.step({"tool": "wait", "args": {"window": "*", "gone": True}})
        assert (reward, over, cut) == (1, True, False)

        folder = env.seat.folder
        subprocess.run([find_binary(), "desktop", "stop", env.seat.desktop.name], check=True)
        after, reward, over, cut, _ = env.step({"tool": "observe"})
        assert (reward, over, cut) == (0, False, True) and after in env.observation_space
        assert not os.path.exists(folder)
        assert env.reset(seed=1)[0]["goal"] == seen["goal"]
