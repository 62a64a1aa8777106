"""deskhand's Python SDK."""

import base64

from serve import Step, serve

from deskhand.sync import computer


def do(step: Step) -> str | bytes:
    outcome = getattr(computer.tools, step["tool"])(**step["args"])
    return base64.b64decode(outcome["image"]["data"]) if "image" in outcome else outcome["text"]


serve(do)
