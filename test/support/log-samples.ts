// One conversation in every format that is read: a lookup that fails, a refund, and a reply.
import { flat, GEN_AI, OPENINFERENCE, otlp, spansOf } from './log-formats.js'

export const ASK = 'Refund W-7.'
export const REPLY = 'It is refunded.'
const args = { id: 'W-7' }
const json = JSON.stringify(args)
const CALLS = [
  { id: 'c1', name: 'get_order', result: 'Error: no such order' },
  { id: 'c2', name: 'refund', result: 'paid' },
]
type Called = (typeof CALLS)[number]

const user = { role: 'user', content: ASK }
const reply = { role: 'assistant', content: REPLY }
const talk = (first: object, each: (call: Called) => object[], last: object): any[] => [
  first,
  ...CALLS.flatMap(each),
  last,
]

export const CHAT = talk(
  user,
  ({ id, name, result }) => [
    {
      role: 'assistant',
      tool_calls: [{ id, type: 'function', function: { name, arguments: json } }],
    },
    { role: 'tool', tool_call_id: id, content: result },
  ],
  reply,
)
const RESPONSES = talk(
  user,
  ({ id, name, result }) => [
    { type: 'function_call', call_id: id, name, arguments: json },
    { type: 'function_call_output', call_id: id, output: result },
  ],
  reply,
)
const ANTHROPIC = talk(
  user,
  ({ id, name, result }) => [
    { role: 'assistant', content: [{ type: 'tool_use', id, name, input: args }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: result }] },
  ],
  reply,
)
const AI_SDK = talk(
  user,
  ({ id, name, result }) => [
    {
      role: 'assistant',
      content: [{ type: 'tool-call', toolCallId: id, toolName: name, input: args }],
    },
    {
      role: 'tool',
      content: [{ type: 'tool-result', toolCallId: id, output: { type: 'text', value: result } }],
    },
  ],
  reply,
)
const GEMINI = talk(
  { role: 'user', parts: [{ text: ASK }] },
  ({ name, result }) => [
    { role: 'model', parts: [{ functionCall: { name, args } }] },
    { role: 'user', parts: [{ functionResponse: { name, response: { result } } }] },
  ],
  { role: 'model', parts: [{ text: REPLY }] },
)
const LANGCHAIN = talk(
  { type: 'human', content: ASK },
  ({ id, name, result }) => [
    { type: 'ai', content: '', tool_calls: [{ id, name, args }] },
    { type: 'tool', tool_call_id: id, content: result },
  ],
  { type: 'ai', content: REPLY },
)

/** A dialect of attributes whose messages are those of another format, one for each of `CHAT`. */
const inForm = (
  form: any[],
  model: (sent: any[], answer: any) => object,
  tool: (call: any, result: string) => object,
) =>
  spansOf(CHAT, {
    model: (sent: unknown[]) => model(form.slice(0, sent.length), form[sent.length]),
    tool,
  })

const GEN_AI_SPANS: any[] = spansOf(CHAT, GEN_AI)
const RAW_SPANS: any[] = spansOf(CHAT, {
  model: (input: unknown, output: unknown) => ({ isModel: true, input, output }),
  tool: (_: unknown, output: string) => ({ input: args, output }),
})
const iso = (time: number) => new Date(time).toISOString()

/** Each is a file's values, one for each line. */
export const SAMPLES: Record<string, unknown[]> = {
  'Chat Completions': [{ id: 'a', messages: CHAT }],
  Responses: [{ model: 'm', input: RESPONSES }],
  Anthropic: [{ messages: ANTHROPIC }],
  'AI SDK': [AI_SDK],
  'AI SDK, for a UI': [
    [
      user,
      {
        role: 'assistant',
        parts: [
          ...CALLS.map(({ id, name, result }) => ({
            type: `tool-${name}`,
            toolCallId: id,
            state: 'output-available',
            input: args,
            output: result,
          })),
          { type: 'text', text: REPLY },
        ],
      },
    ],
  ],
  Mastra: [
    [
      user,
      {
        role: 'assistant',
        content: {
          format: 2,
          content: REPLY,
          parts: [
            ...CALLS.map(({ id, name, result }) => ({
              type: 'tool-invocation',
              toolInvocation: { state: 'result', toolCallId: id, toolName: name, args, result },
            })),
            { type: 'text', text: REPLY },
          ],
        },
      },
    ],
  ],
  LangChain: [LANGCHAIN],
  Gemini: [{ contents: GEMINI }],
  Bedrock: [
    {
      messages: talk(
        { role: 'user', content: [{ text: ASK }] },
        ({ id, name, result }) => [
          { role: 'assistant', content: [{ toolUse: { toolUseId: id, name, input: args } }] },
          {
            role: 'user',
            content: [{ toolResult: { toolUseId: id, content: [{ text: result }] } }],
          },
        ],
        reply,
      ),
    },
  ],
  'Pydantic AI': [
    talk(
      { kind: 'request', parts: [{ part_kind: 'user-prompt', content: ASK }] },
      ({ id, name, result }) => [
        {
          kind: 'response',
          parts: [{ part_kind: 'tool-call', tool_call_id: id, tool_name: name, args }],
        },
        {
          kind: 'request',
          parts: [{ part_kind: 'tool-return', tool_call_id: id, tool_name: name, content: result }],
        },
      ],
      { kind: 'response', parts: [{ part_kind: 'text', content: REPLY }] },
    ),
  ],
  'a message on each line': CHAT.map((message) => ({ ...message, conversation_id: 'a' })),
  'Claude Code': ANTHROPIC.map((message, at) => ({
    type: message.role,
    sessionId: 'a',
    uuid: `u${at}`,
    parentUuid: `u${at - 1}`,
    message,
  })),
  Codex: [
    { type: 'session_meta', payload: { id: 'a' } },
    ...RESPONSES.map((payload) => ({ type: 'response_item', payload })),
  ],
  'a gateway': RAW_SPANS.filter(({ attributes }) => attributes.isModel).map(
    ({ id, attributes }) => ({
      id,
      messages: attributes.input,
      response: { choices: [{ message: attributes.output }] },
    }),
  ),
  'GenAI spans': [otlp(GEN_AI_SPANS)],
  'OpenInference spans': [otlp(spansOf(CHAT, OPENINFERENCE))],
  "the AI SDK's spans": [
    otlp(
      inForm(
        AI_SDK,
        (sent, { content }) => ({
          'ai.operationId': 'ai.generateText.doGenerate',
          'ai.prompt.messages': sent,
          [typeof content === 'string' ? 'ai.response.text' : 'ai.response.toolCalls']: content,
        }),
        ({ id, function: { name } }, result) => ({
          'ai.operationId': 'ai.toolCall',
          'ai.toolCall.name': name,
          'ai.toolCall.id': id,
          'ai.toolCall.args': json,
          'ai.toolCall.result': JSON.stringify(result),
        }),
      ),
    ),
  ],
  'OpenLLMetry spans': [
    otlp(
      inForm(
        CHAT,
        (sent, answer) => ({
          ...flat(sent, 'gen_ai.prompt'),
          ...flat([answer], 'gen_ai.completion'),
        }),
        ({ function: { name } }, result) => ({
          'traceloop.span.kind': 'tool',
          'traceloop.entity.name': name,
          'traceloop.entity.input': { args: [], kwargs: args },
          'traceloop.entity.output': result,
        }),
      ),
    ),
  ],
  'ADK spans': [
    otlp(
      inForm(
        GEMINI,
        (contents, content) => ({
          'gcp.vertex.agent.llm_request': { contents },
          'gcp.vertex.agent.llm_response': { content },
        }),
        (_, result) => ({
          'gcp.vertex.agent.tool_call_args': args,
          'gcp.vertex.agent.tool_response': { result },
        }),
      ),
    ),
  ],
  Jaeger: [
    {
      data: [
        {
          spans: GEN_AI_SPANS.map(({ traceId, id, name, start, attributes }) => ({
            traceID: traceId,
            spanID: id,
            operationName: name,
            startTime: start * 1000,
            duration: 5000,
            tags: Object.entries(attributes).map(([key, value]) => ({ key, value })),
          })),
        },
      ],
    },
  ],
  'a list of spans': [
    GEN_AI_SPANS.map(({ traceId, id, name, start, end, attributes }) => ({
      context: { trace_id: traceId, span_id: id },
      name,
      start_time: iso(start),
      end_time: iso(end),
      attributes,
    })),
  ],
  'Langfuse, with tools in plain spans': [
    {
      trace: { id: 't' },
      observations: RAW_SPANS.map(
        ({ id, name, start, attributes: { isModel, input, output } }) => ({
          id,
          name,
          startTime: iso(start),
          type: isModel ? 'GENERATION' : 'SPAN',
          input,
          output,
        }),
      ),
    },
  ],
  LangSmith: RAW_SPANS.flatMap(
    ({ id, name, start, end, attributes: { isModel, input, output } }) => [
      {
        id,
        trace_id: 't',
        name,
        run_type: isModel ? 'llm' : 'tool',
        start_time: iso(start),
        inputs: isModel ? { messages: input } : input,
      },
      { id, end_time: iso(end), outputs: { output } },
    ],
  ),
}
