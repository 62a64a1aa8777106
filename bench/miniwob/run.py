"""Runs the policies on MiniWoB++, and prints how many seeds of each task got the suite's full reward."""

import argparse
import importlib.metadata
import sys
import traceback
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import policies  # noqa: F401
from page import POLICIES, Page
from stage import LOAD_LIMIT_S, Stage, staged

from deskhand.sync import connect

GOAL = 60
PAGES = Path(str(importlib.metadata.distribution("miniwob").locate_file("miniwob/html")))
REWARD_WAIT_S = 5


def play(stage: Stage, tools: Any, task: str, seed: int, logs: Path) -> str | None:
    """Why the episode failed, if it did."""
    episode, page, error = stage.start(task, seed), Page(tools), ""
    try:
        page.call("wait", target=f'document "Episode {episode.number}"', timeout=LOAD_LIMIT_S)
        POLICIES[task](page)
    except Exception as raised:
        error = f", {type(raised).__name__}: {str(raised).partition(chr(10))[0][:200]}"
        page.transcript.append(traceback.format_exc())
    episode.ended.wait(REWARD_WAIT_S)
    (logs / f"{task}-{seed}.txt").write_text("\n\n".join(page.transcript) + "\n")
    return None if episode.reward == 1 else f"seed {seed}: reward {episode.reward}{error}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="cargo xtask miniwob", description=__doc__)
    parser.add_argument("tasks", nargs="*", help="names or patterns, such as 'drag-*'; default: all with a policy")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5], help="default: 1 2 3 4 5")
    parser.add_argument("--logs", type=Path, default=Path("target/miniwob"), help="for each episode's calls")
    options = parser.parse_args()
    patterns = [pattern.lower() for pattern in options.tasks]
    for pattern in patterns:
        if not any(fnmatch(task, pattern) for task in POLICIES):
            parser.error(f"no policy is for {pattern}; choose from {' '.join(sorted(POLICIES))}")
    tasks = [task for task in sorted(POLICIES) if any(fnmatch(task, pattern) for pattern in patterns or ["*"])]
    options.logs.mkdir(parents=True, exist_ok=True)

    passed, seeds = 0, len(options.seeds)
    with staged(PAGES) as stage:
        computer = connect(desktop=stage.desktop)
        for task in tasks:
            failures = [why for seed in options.seeds if (why := play(stage, computer.tools, task, seed, options.logs))]
            passed += not failures
            print(f"{task:<28} {seeds - len(failures)}/{seeds}", *failures, sep="\n    ", flush=True)
        computer.close()
    print(f"{passed} of {len(tasks)} tasks passed on every seed. Their calls and replies are in {options.logs}.")
    if not patterns:
        print("No policy:", *sorted({page.stem for page in PAGES.glob("miniwob/*.html")} - set(POLICIES)))
    return passed < (len(tasks) if patterns else GOAL)


if __name__ == "__main__":
    sys.exit(main())
