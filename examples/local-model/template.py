"""The model's own chat template, with two additions that the chat API needs."""

import json
import re
import sys

# The template says how to call tools only when there is no system prompt. Without those words,
# the model describes calls and makes none.
SYSTEM = "system_message = messages[0]['content']"
HOW_TO_CALL = r"elif available_tools %}\s*{%- set system_message = system_message \+ (\"[^\"]+\")"

# The template expects past calls to be in a message's text already, so they are written there in
# the model's format. llama-server also derives its parser of calls from this.
CONTENT = "+ message['content'] + '<|end_of_text|>"
CONTENT_AND_CALLS = """+ (message['content'] or '') }}
{%- for call in message['tool_calls'] or [] %}
  {{- '<|tool_call|>[' if loop.first else ', ' }}
  {{- '{"name": "' + call.function.name + '", "arguments": ' + call.function.arguments | tojson + '}' }}
  {{- ']' if loop.last else '' }}
{%- endfor %}
{{- '<|end_of_text|>"""


def chat_template(model_dir):
    template = json.loads((model_dir / "tokenizer_config.json").read_bytes())["chat_template"]
    how_to_call = re.search(HOW_TO_CALL, template)
    if not how_to_call or SYSTEM not in template or CONTENT not in template:
        sys.exit("The model's chat template has changed: update template.py to match it.")
    with_tools = f"{SYSTEM} + ({how_to_call[1]} if available_tools else '')"
    return template.replace(SYSTEM, with_tools).replace(CONTENT, CONTENT_AND_CALLS)
