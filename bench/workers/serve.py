"""Answers the benchmark's steps, one JSON line each, with the time that they took in this process."""

import base64
import json
import sys
import time
from collections.abc import Callable
from typing import Any

Step = dict[str, Any]


def serve(do: Callable[[Step], str | bytes | None]) -> None:
    """`do` gives a text or a PNG, or raises NotImplementedError."""
    for request in map(json.loads, sys.stdin):
        if "id" not in request:
            continue
        response: dict[str, Any] = {"id": request["id"], "result": {}}
        try:
            began = time.perf_counter()
            shown = do(request["params"]) if request["method"] == "step" else None
            response["result"] = {"ms": (time.perf_counter() - began) * 1e3}
            if isinstance(shown, bytes):
                response["result"]["png"] = base64.b64encode(shown).decode()
            else:
                response["result"]["text"] = shown
        except NotImplementedError:
            pass
        except Exception as error:
            response["error"] = repr(error)
        print(json.dumps(response), flush=True)
