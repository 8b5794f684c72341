// Writes a conversation of Chat Completions messages as the spans that a tracer would export.

const attributesOf = (fields) =>
  Object.entries(fields).map(([key, value]) => ({
    key,
    value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
  }))

export const otlp = (spans) => ({
  resourceSpans: [
    {
      scopeSpans: [
        {
          spans: spans.map(({ traceId, id, parentId, name, start, end, attributes, error }) => ({
            traceId,
            spanId: id,
            parentSpanId: parentId,
            name,
            startTimeUnixNano: `${start}000000`,
            endTimeUnixNano: `${end}000000`,
            attributes: attributesOf(attributes),
            status: { code: error ? 2 : 0 },
          })),
        },
      ],
    },
  ],
})

/** `{ a: [{ b: 1 }] }` becomes `{ 'a.0.b': 1 }`. */
export const flat = (value, path) =>
  typeof value === 'object' && value !== null
    ? Object.assign({}, ...Object.entries(value).map(([key, each]) => flat(each, `${path}.${key}`)))
    : value && { [path]: value }

function inGenAi({ role, content, tool_calls = [], tool_call_id }) {
  if (role === 'tool')
    return { role, parts: [{ type: 'tool_call_response', id: tool_call_id, response: content }] }
  const calls = tool_calls.map(({ id, function: { name, arguments: json } }) => ({
    type: 'tool_call',
    id,
    name,
    arguments: JSON.parse(json),
  }))
  return { role, parts: [...(content ? [{ type: 'text', content }] : []), ...calls] }
}

const inOpenInference = ({ tool_calls, ...message }) => ({
  message: { ...message, tool_calls: tool_calls?.map((tool_call) => ({ tool_call })) },
})

export const GEN_AI = {
  model: (sent, answer) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.input.messages': JSON.stringify(sent.map(inGenAi)),
    'gen_ai.output.messages': JSON.stringify([inGenAi(answer)]),
  }),
  tool: ({ id, function: called }, result) => ({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': called.name,
    'gen_ai.tool.call.id': id,
    'gen_ai.tool.call.arguments': called.arguments,
    'gen_ai.tool.call.result': result,
  }),
}

export const OPENINFERENCE = {
  model: (sent, answer) => ({
    'openinference.span.kind': 'LLM',
    'input.value': JSON.stringify({ model: 'm', messages: sent }),
    'output.value': JSON.stringify({ choices: [{ message: answer }] }),
    ...flat(sent.map(inOpenInference), 'llm.input_messages'),
    ...flat([inOpenInference(answer)], 'llm.output_messages'),
  }),
  tool: ({ function: called }, result) => ({
    'openinference.span.kind': 'TOOL',
    'tool.name': called.name,
    'input.value': called.arguments,
    'output.value': result,
  }),
}

/** One span for each answer of the model, with all that came before it, and one for each call. */
export function spansOf(messages, dialect, traceId = 't') {
  return messages.flatMap((message, at) => {
    const start = Date.UTC(2026, 0, 1) + at * 10
    const span = { traceId, id: `s${at}`, start, end: start + 5 }
    const sent = messages.slice(0, at)
    if (message.role === 'assistant')
      return { ...span, name: 'chat', attributes: dialect.model(sent, message) }
    if (message.role !== 'tool') return []
    const call = sent
      .flatMap(({ tool_calls }) => tool_calls ?? [])
      .findLast(({ id }) => id === message.tool_call_id)
    return { ...span, name: call.function.name, attributes: dialect.tool(call, message.content) }
  })
}
