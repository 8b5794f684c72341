"""Answers one turn: reads it from stdin, calls tools over MCP, and prints its reply."""

import asyncio
import json
import re
import sys

from mcp import Client


async def main() -> None:
    turn = json.load(sys.stdin)
    async with Client(turn["mcpUrl"]) as client:
        # A model would get turn["system"], turn["messages"] and these tools. A rule stands in for it.
        names = [tool.name for tool in (await client.list_tools()).tools]
        if "dispatch_unit" in names and re.search(r"fire|smoke", turn["input"], re.IGNORECASE):
            unit = {"unit_type": "fire", "location": "as reported", "priority": "high"}
            result = await client.call_tool("dispatch_unit", unit)
            print(f"Sent: {result.content[0].text}")
        else:
            print("Noted.")


asyncio.run(main())
