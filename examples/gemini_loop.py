"""Gemini at a desktop: DESKHAND_DESKTOP=NAME python examples/gemini_loop.py "TASK" [MODEL]."""

import sys

from google import genai

from deskhand.sync import computer
from deskhand.vendors.gemini import ComputerUse


def main(task: str, model: str = "gemini-3.5-flash") -> None:
    # Actions that need a confirmation are asked at the terminal. Pass confirm= to ask elsewhere.
    client, desktop = genai.Client(), ComputerUse(computer)
    chat = client.chats.create(model=model, config=genai.types.GenerateContentConfig(tools=[desktop.tool]))
    response = chat.send_message(task)
    for _ in range(50):
        if not (answer := desktop.answer(response)):
            print(response.text)
            return
        response = chat.send_message([*answer])
    sys.exit("the task was not done after 50 turns")


if __name__ == "__main__":
    main(*sys.argv[1:])
