"""Finds a tool over MCP, calls it, and waits if a person has to approve.

    python agent.py "where is my order" '{"order_id": "A-000017"}'
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

URL = os.environ.get("REACH_URL", "http://127.0.0.1:8700")


async def act(client, wish, arguments):
    async def call(name, arguments):
        return (await client.call_tool(name, arguments)).structured_content

    async def finish(answer):
        # Each look-up waits a few seconds for the result. The call itself is never sent again.
        while answer["status"] in ("running", "awaiting_approval"):
            print("waiting:", answer["status"], answer.get("approval_id", ""), flush=True)
            answer = await call("reach_get_result", {"request_id": answer["request_id"]})
        return answer

    print("tools:", ", ".join(tool.name for tool in (await client.list_tools()).tools))
    search = await finish(await call("reach_search_tools", {"query": wish, "limit": 1}))
    if not search["output"]["tools"]:
        return {"status": "no tool fits"}
    name = search["output"]["tools"][0]["name"]
    print("found:", name, flush=True)
    # Here a model would read the tool's input_schema and write the arguments.
    return await finish(await call(name, arguments))


async def main(wish, arguments="{}"):
    headers = {"authorization": f"Bearer {os.environ['REACH_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=30) as http:
        async with Client(streamable_http_client(f"{URL}/mcp", http_client=http)) as client:
            answer = await act(client, wish, json.loads(arguments))
    print("result:", json.dumps(answer))
    return 0 if answer["status"] == "succeeded" else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])))
