"""The `computer` tool of OpenAI's Responses API."""

from openai.types.responses import ComputerToolParam, Response, ResponseInputItemParam, ResponseInputParam
from openai.types.responses.response_input_param import ComputerCallOutput

from ..errors import DeskhandError
from ..root import call_dialect
from ..session import Mode, helper
from . import Adapter, for_the_model, image_of


class ComputerUse(Adapter[Mode]):
    tool: ComputerToolParam = {"type": "computer"}

    @helper
    async def answer(self, response: Response) -> ResponseInputParam:
        """Does the response's computer calls, and gives the next request's `input`: empty when there were none."""
        items: list[ResponseInputItemParam] = []
        failure: DeskhandError | None = None
        for call in (item for item in response.output if item.type == "computer_call"):
            actions = [action.to_dict() for action in call.actions or (call.action,) if action]
            checks = [] if failure else call.pending_safety_checks or []
            for check in checks:
                await self._require_consent(check.message or check.code or check.id)
            try:
                image = await self._screenshot_after([] if failure else actions)
            except DeskhandError as error:
                failure = for_the_model(error)
                image = await self._screenshot_after([])
            output: ComputerCallOutput = {
                "type": "computer_call_output",
                "call_id": call.call_id,
                "output": {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{image}"},
            }
            if checks:
                output["acknowledged_safety_checks"] = [
                    {"id": check.id, "code": check.code, "message": check.message} for check in checks
                ]
            items.append(output)
        if failure:
            # An output has no place for an error. The detail stays out, as it may quote the screen.
            note = f"A computer action failed with {failure.code} (input sent: {failure.sent}); later ones did not run."
            items.append({"role": "user", "content": note})
        return items

    async def _screenshot_after(self, actions: list[dict[str, object]]) -> str:
        args = {"actions": actions or [{"type": "screenshot"}]}
        return image_of(await call_dialect(self._session, "openai", "computer", args))
