"""An application's agent, on the official openai package and MCP client. It knows nothing of the tests."""

import json

from mcp import Client
from openai import AsyncOpenAI

PROMPT = "You are the night assistant of a county's control room. Act through your tools, and be brief."

openai = AsyncOpenAI()


async def run_tool(server: Client, name: str, arguments: str) -> str:
    try:
        result = await server.call_tool(name, json.loads(arguments))
    except ValueError:
        return "The arguments must be a JSON object."
    return "".join(part.text for part in result.content if part.type == "text")


async def respond(conversation: list[dict], mcp_url: str, max_steps: int = 10) -> str:
    """Answers the last message of a conversation, with the tools of the MCP server at mcp_url."""
    messages = [{"role": "system", "content": PROMPT}, *conversation]
    async with Client(mcp_url) as server:
        tools = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
            }
            for t in (await server.list_tools()).tools
        ]
        for _ in range(max_steps):
            completion = await openai.chat.completions.create(
                model="gpt-4.1-mini", messages=messages, tools=tools
            )
            message = completion.choices[0].message
            if not message.tool_calls:
                return message.content or ""
            messages.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                content = await run_tool(server, call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    return "I could not finish that."
