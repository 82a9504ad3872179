"""Calls Shopclerk's tools with the official MCP client.

    make demo
    .venv/bin/python examples/mcp_client.py [URL]

A real shop wants a key or a customer's token in SHOPCLERK_KEY.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main(url: str) -> None:
    key = os.environ.get("SHOPCLERK_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        print("Tools:", ", ".join(tool.name for tool in (await client.list_tools()).tools))
        for name, arguments in (
            ("query_logistics", {"tracking_number": "ZX991245US"}),
            ("search_knowledge_base", {"query": "Who pays for return shipping?", "k": 1}),
        ):
            result = await client.call_tool(name, arguments)
            print(f"\n{name}:", result.structured_content or result.content)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else "http://localhost:8000/mcp"))
