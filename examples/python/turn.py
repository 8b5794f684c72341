import asyncio, json, sys

from agent import respond

turn = json.load(sys.stdin)
conversation = [{"role": "system", "content": turn["system"]}]
for item in turn["history"]:
    if item["role"] == "tool":
        # A call from an earlier turn becomes two messages: the call, and its result.
        function = {"name": item["name"], "arguments": json.dumps(item["args"])}
        call = {"id": item["id"], "type": "function", "function": function}
        conversation.append({"role": "assistant", "tool_calls": [call]})
        item = {"role": "tool", "tool_call_id": item["id"], "content": item["content"]}
    conversation.append(item)
print(asyncio.run(respond(conversation, turn["mcpUrl"], turn["maxSteps"])))
