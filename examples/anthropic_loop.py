"""Claude at a desktop: DESKHAND_DESKTOP=NAME python examples/anthropic_loop.py "TASK" [MODEL]."""

import sys

from anthropic import Anthropic

from deskhand.sync import computer
from deskhand.vendors.anthropic import ComputerToolset


def main(task: str, model: str = "claude-sonnet-5-6") -> None:
    # Keyboard input is confirmed at the terminal. Pass confirm= for a rule of your own.
    runner = Anthropic().beta.messages.tool_runner(
        model=model,
        max_tokens=4096,
        max_iterations=50,
        tools=[ComputerToolset(computer)],
        messages=[{"role": "user", "content": task}],
    )
    print(*(block.text for block in runner.until_done().content if block.type == "text"))


if __name__ == "__main__":
    main(*sys.argv[1:])
