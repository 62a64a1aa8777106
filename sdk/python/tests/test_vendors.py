"""The adapters and their example loops, under the vendors' real SDKs, against a local server that plays a script."""

import asyncio
import base64
import importlib.util
import json
import struct
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import REPOSITORY

import deskhand


@pytest.fixture
def model(monkeypatch):
    """Answers each request with the next of `replies`, and keeps the `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(server.replies.pop(0)).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], []
        for name in ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]:
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        for name in ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"]:
            monkeypatch.setenv(name, "scripted")
        monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def person(monkeypatch):
    """Calling it seats a person at the terminal, who gives that answer. It returns the questions they get."""

    def answer(word):
        questions = []
        monkeypatch.setattr("sys.stdin", type("Terminal", (), {"isatty": lambda _: True})())
        monkeypatch.setattr("builtins.input", lambda question: questions.append(question) or word)
        return questions

    return answer


@pytest.fixture
def centre(computer, witness):
    def of(selector, x_scale=1, y_scale=None):
        box = computer.window(title="Witness").locator(selector).bounds()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return round(x * x_scale), round(y * (y_scale or x_scale))

    return of


def example(name, computer):
    spec = importlib.util.spec_from_file_location(name, REPOSITORY / f"examples/{name}_loop.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.computer = computer
    return module.main


def size(png):
    return struct.unpack(">II", base64.urlsafe_b64decode(png[:32])[16:24])


def claude(*calls):
    blocks = [
        {"type": "tool_use", "id": f"call{n}", "toolset_name": "computer", "name": name, "input": arguments}
        for n, (name, arguments) in enumerate(calls)
    ]
    message = {"id": "m", "type": "message", "role": "assistant", "model": "scripted"}
    message |= {"usage": {"input_tokens": 1, "output_tokens": 1}, "stop_reason": "tool_use" if calls else "end_turn"}
    return message | {"content": blocks or [{"type": "text", "text": "Done."}]}


def test_anthropic(model, computer, witness, centre, person, capsys, private_desktop):
    from anthropic import AsyncAnthropic

    from deskhand.vendors.anthropic import AsyncComputerToolset

    def results(request):
        return model.requests[request]["messages"][-1]["content"]

    field, button = centre('textfield "Name"', 1456 / 1920), centre('"Add one"', 1456 / 1920)
    looking = claude(("screenshot", {}), ("left_click", {"coordinate": field}), ("cursor_position", {}))
    typing = claude(("type", {"text": "Ada"}), ("left_click", {"coordinate": button}))
    model.replies += [looking, typing, claude()]
    example("anthropic", computer)("Fill it in")
    assert capsys.readouterr().out == "Done.\n"
    assert model.requests[0]["tools"] == [{"type": "computer_toolset_20260801"}]
    assert size(results(1)[0]["content"][0]["source"]["data"]) == (1456, 819)
    assert results(1)[2]["content"][0]["text"] == "X={},Y={}".format(*field)
    assert [result["is_error"] for result in results(2)] == [True, True], "nobody was there to confirm"

    questions = person("y")
    model.replies += [typing, claude(("key", {"text": "nosuchkey"})), claude()]
    example("anthropic", computer)("Fill it in")
    witness.saw("Count", 1)
    assert witness.values("Name")[-1] == "Ada" and "Ada" in questions[0]
    assert "INVALID_ARGUMENT" in json.dumps(results(5))
    computer.control.release()

    async def with_the_async_client():
        async with deskhand.connect(desktop=private_desktop.name) as computer, AsyncAnthropic() as client:
            tools, messages = [AsyncComputerToolset(computer)], [{"role": "user", "content": "Go"}]
            await client.beta.messages.tool_runner(model="m", max_tokens=9, tools=tools, messages=messages).until_done()

    model.replies += [claude(("left_click", {"coordinate": button}), ("key", {"text": "F5"})), claude()]
    asyncio.run(with_the_async_client())
    witness.saw("Key", "f5")
    assert witness.values("Count") == [1, 2]


CHECK = {"id": "check1", "code": "malicious_instructions", "message": "This page gives orders."}


def gpt(*actions, checks=(), call="call1"):
    item = {"type": "computer_call", "call_id": call, "actions": actions, "pending_safety_checks": checks}
    text = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Done.", "annotations": []}],
    }
    output = [(item if actions else text) | {"id": f"item-{call}", "status": "completed"}]
    return {"id": "response1", "object": "response", "model": "scripted", "status": "completed", "output": output}


def click(point):
    return {"type": "click", "button": "left", "x": point[0], "y": point[1]}


def test_openai(model, computer, witness, centre, person, capsys):
    flagged = gpt(click(centre('"Add one"')), checks=[CHECK])
    model.replies += [
        gpt(click(centre('textfield "Name"')), {"type": "type", "text": "Ada"}),
        gpt(click([9999, 5])),
        flagged,
    ]
    with pytest.raises(deskhand.NotAllowed, match="This page gives orders"):
        example("openai", computer)("Fill it in")
    witness.saw("Name", "Ada")
    [output] = model.requests[1]["input"]
    assert size(output["output"]["image_url"].removeprefix("data:image/png;base64,")) == (1920, 1080)
    assert "acknowledged_safety_checks" not in output
    assert "failed with INVALID_ARGUMENT" in model.requests[2]["input"][1]["content"]

    questions = person("yes")
    model.replies += [flagged, gpt()]
    example("openai", computer)("Go on")
    assert capsys.readouterr().out == "Done.\n" and CHECK["message"] in questions[0]
    assert model.requests[-1]["input"][0]["acknowledged_safety_checks"] == [CHECK]
    witness.saw("Count", 1)
    assert witness.values("Count") == [1]


def test_openai_agents(model, private_desktop, witness, centre, person):
    import agents

    from deskhand.vendors.openai_agents import computer_tool

    async def run():
        async with deskhand.connect(desktop=private_desktop.name) as computer:
            agent = agents.Agent(name="clerk", model="gpt-5.6", tools=[computer_tool(computer)])
            config = agents.RunConfig(tracing_disabled=True)
            return (await agents.Runner.run(agent, "Go", run_config=config)).final_output

    flagged = gpt(click(centre('"Add one"')), checks=[CHECK])
    model.replies.append(flagged)
    with pytest.raises(agents.UserError, match="not acknowledged"):
        asyncio.run(run())

    person("y")
    x, y = centre('"Canvas"')
    gestures = [
        {"type": "double_click", "x": x, "y": y, "keys": ["SHIFT"]},
        {"type": "drag", "path": [{"x": x, "y": y}, {"x": x + 20, "y": y}]},
        {"type": "scroll", "x": x, "y": y, "scroll_x": 0, "scroll_y": 100},
        {"type": "move", "x": x + 30, "y": y},
        click(centre('textfield "Name"')),
        {"type": "type", "text": "Ada"},
        {"type": "keypress", "keys": ["ENTER"]},
    ]
    model.replies += [flagged, gpt(*gestures, call="call2"), gpt(call="end")]
    assert asyncio.run(run()) == "Done."
    witness.saw("Entered", "Ada")
    for event in [{"modifiers": ["shift"]}, {"event": "release", "x": 170}, {"direction": "down"}, {"x": 180}]:
        witness.saw("Canvas", event)
    assert witness.values("Count") == [1]


def gemini(*calls):
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
    return {
        "candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts or [{"text": "Done."}]}}]
    }


def test_gemini(model, computer, witness, centre, person, capsys):
    def at(selector):
        return dict(zip("xy", centre(selector, 1000 / 1920, 1000 / 1080), strict=True))

    def answers(request):
        return [part["functionResponse"] for part in model.requests[request]["contents"][-1]["parts"]]

    safety = {"decision": "require_confirmation", "explanation": "This buys something."}
    flagged = gemini(("click", at('"Add one"') | {"safety_decision": safety}))
    filling = gemini(
        ("click", at('textfield "Name"') | {"intent": "focus"}), ("type", {"text": "Ada", "press_enter": True})
    )
    model.replies += [filling, gemini(("click", {"x": 5000, "y": 1}), ("click", at('"Add one"'))), flagged]
    person("n")
    with pytest.raises(deskhand.NotAllowed, match="This buys something"):
        example("gemini", computer)("Fill it in")
    witness.saw("Entered", "Ada")
    assert [answer["response"] for answer in answers(1)] == [{"url": ""}] * 2
    [picture] = answers(1)[0]["parts"][0].values()
    assert size(picture["data"]) == (1920, 1080)
    assert [answer["response"]["error"].split(":")[0] for answer in answers(2)] == ["INVALID_ARGUMENT", "Not run"]

    person("y")
    model.replies += [flagged, gemini()]
    example("gemini", computer)("Go on")
    assert capsys.readouterr().out == "Done.\n"
    assert answers(-1)[0]["response"]["safety_acknowledgement"] == "true"
    witness.saw("Count", 1)
    assert witness.values("Count") == [1]
