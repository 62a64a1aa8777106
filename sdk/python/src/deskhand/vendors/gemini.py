"""The computer-use tool of Google's Gen AI SDK."""

import base64

from google.genai import types

from ..errors import DeskhandError
from ..root import call_dialect
from ..session import Mode, helper
from . import Adapter, for_the_model, image_of


class ComputerUse(Adapter[Mode]):
    tool = types.Tool(computer_use=types.ComputerUse(environment=types.Environment.ENVIRONMENT_DESKTOP))

    @helper
    async def answer(self, response: types.GenerateContentResponse) -> list[types.Part]:
        """Does the response's function calls, and gives the next message's parts: none when there were no calls."""
        parts: list[types.Part] = []
        failed = False
        for call in response.function_calls or []:
            name, args = call.name or "", dict(call.args or {})
            result, image = {"url": ""}, ""
            if failed:
                result["error"] = "Not run: an earlier action of this turn failed."
            else:
                safety = args.pop("safety_decision", None)
                if safety and str(safety.get("decision")).lower() not in ("regular", "allowed"):
                    await self._require_consent(safety.get("explanation") or name)
                    result["safety_acknowledgement"] = "true"
                try:
                    image = await self._screenshot_after(name, args)
                except DeskhandError as error:
                    result["error"], failed = str(for_the_model(error)), True
            png = base64.b64decode(image or await self._screenshot_after("take_screenshot", {}))
            picture = types.FunctionResponsePart.from_bytes(data=png, mime_type="image/png")
            answer = types.FunctionResponse(id=call.id, name=name, response=result, parts=[picture])
            parts.append(types.Part(function_response=answer))
        return parts

    async def _screenshot_after(self, name: str, args: dict[str, object]) -> str:
        return image_of(await call_dialect(self._session, "gemini", name, args))
