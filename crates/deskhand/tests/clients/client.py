"""Presses the witness's button through the official Python SDK. Usage: ERA (URL TOKEN | PROGRAM)."""

import asyncio
import os
import re
import sys

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client


async def main(era, server, token=None):
    questions, progress = [], []

    async def consent(_context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={"allow": True})

    async def on_progress(value, _total, _message):
        progress.append(value)

    if token:
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        transport = streamable_http_client(server, http_client=http)
    else:
        transport = StdioServerParameters(command=server, args=["mcp"], env=dict(os.environ))
    async with Client(transport, mode=era, elicitation_callback=consent) as client:
        assert "observe" in [tool.name for tool in (await client.list_tools()).tools]
        seen = await client.call_tool("observe", {"window": "Witness", "screenshot": True})
        assert [part.type for part in seen.content] == ["text", "image"], seen
        ref = re.search(r'"Add one" \[ref=(\w+)', seen.content[0].text)[1]
        print((await client.call_tool("click", {"target": ref})).content[0].text)

        late = await client.call_tool("wait", {"text": "Never", "timeout": 1.3}, progress_callback=on_progress)
        assert late.is_error and progress, (late, progress)
        granted = await client.call_tool("control", {"action": "acquire", "reason": "to sign"})
        assert not granted.is_error and len(questions) == 1 and "to sign" in questions[0], (granted, questions)
        await client.call_tool("control", {"action": "release"})


asyncio.run(main(*sys.argv[1:]))
