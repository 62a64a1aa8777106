"""An OpenAI model at a desktop: DESKHAND_DESKTOP=NAME python examples/openai_loop.py "TASK" [MODEL]."""

import sys

from openai import OpenAI

from deskhand.sync import computer
from deskhand.vendors.openai import ComputerUse


def main(task: str, model: str = "gpt-5.6") -> None:
    # Safety checks are asked at the terminal. Pass confirm= to ask elsewhere.
    client, desktop = OpenAI(), ComputerUse(computer)
    response = client.responses.create(model=model, tools=[desktop.tool], input=task)
    for _ in range(50):
        if not (answer := desktop.answer(response)):
            print(response.output_text)
            return
        response = client.responses.create(
            model=model, tools=[desktop.tool], input=answer, previous_response_id=response.id
        )
    sys.exit("the task was not done after 50 turns")


if __name__ == "__main__":
    main(*sys.argv[1:])
