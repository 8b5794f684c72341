/** What a scripted model does in one reply. */
export interface Turn {
  text?: string
  calls?: { name: string; args: unknown }[]
}

type Body = Record<string, any>

const firstProblem = (checks: Record<string, unknown>) =>
  Object.keys(checks).find((problem) => checks[problem])
const sameIds = (left: string[], right: string[]) =>
  left.toSorted().join() === right.toSorted().join()
const hasRepeat = (ids: string[]) => new Set(ids).size < ids.length
const asJson = (args: unknown) => (typeof args === 'string' ? args : JSON.stringify(args))

const anthropic = {
  problem({ max_tokens, messages, tools = [] }: Body) {
    const blocks = (message: Body | undefined, type: string): Body[] =>
      Array.isArray(message?.content) ? message.content.filter((block) => block.type === type) : []
    return firstProblem({
      'max_tokens: Field required': !max_tokens,
      'tools: input_schema is required': tools.some((tool) => tool.input_schema?.type !== 'object'),
      'messages: roles are user and assistant': messages.some(
        ({ role }) => role !== 'user' && role !== 'assistant',
      ),
      'messages: content must not be empty': messages.some(
        (message) =>
          message.content.length === 0 || blocks(message, 'text').some(({ text }) => !text),
      ),
      'each tool_use needs its tool_result in the next message': [undefined, ...messages].some(
        (message, index) =>
          !sameIds(
            blocks(message, 'tool_use').map(({ id }) => id),
            blocks(messages[index], 'tool_result').map(({ tool_use_id }) => tool_use_id),
          ),
      ),
      'a turn with tool_use must start with its thinking block, unchanged': messages.some(
        (message) =>
          blocks(message, 'tool_use').length > 0 && message.content[0].signature !== 'signed',
      ),
    })
  },
  reply: ({ text, calls = [] }: Turn, model: string, index: number) => ({
    type: 'message',
    role: 'assistant',
    model,
    content: [
      { type: 'thinking', thinking: 'Hm.', signature: 'signed' },
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ name, args }, n) => ({
        type: 'tool_use',
        id: `toolu_${index}_${n}`,
        name,
        input: args,
      })),
    ],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: {
      input_tokens: 70,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 10,
      output_tokens: 10,
    },
  }),
}

const responses = {
  problem({ input, tools = [], messages, max_tokens }: Body) {
    const items: Body[] = Array.isArray(input) ? input : []
    const ids = (type: string) =>
      items.filter((item) => item.type === type).map((item) => item.call_id)
    return firstProblem({
      'Unsupported parameter': messages ?? max_tokens,
      "Missing required parameter: 'tools[0].name'": tools.some((tool) => !tool.name),
      'No tool output found for function call': !sameIds(
        ids('function_call'),
        ids('function_call_output'),
      ),
      // OpenAI pairs the two by the call's own id, so a call with none needs no reasoning.
      'function_call was provided without its required reasoning item': items.some(
        (item, index) =>
          item.type === 'function_call' &&
          item.id !== undefined &&
          !['reasoning', 'item_reference', 'function_call', 'message'].includes(
            items[index - 1]?.type,
          ),
      ),
    })
  },
  reply: ({ text, calls = [] }: Turn, model: string, index: number) => ({
    id: `resp_${index}`,
    object: 'response',
    status: 'completed',
    error: null,
    model,
    output: [
      { type: 'reasoning', id: `rs_${index}`, summary: [] },
      ...(text
        ? [
            {
              type: 'message',
              id: `msg_${index}`,
              role: 'assistant',
              status: 'completed',
              content: [{ type: 'output_text', text, annotations: [] }],
            },
          ]
        : []),
      ...calls.map(({ name, args }, n) => ({
        type: 'function_call',
        id: `fc_${index}_${n}`,
        call_id: `call_${index}_${n}`,
        name,
        arguments: asJson(args),
      })),
    ],
    usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 20 }, output_tokens: 10 },
  }),
}

const chat = {
  problem({ messages = [], tools = [] }: Body) {
    const calls: Body[] = messages.flatMap((message) => message.tool_calls ?? [])
    const ids = calls.map(({ id }) => id)
    const answersAfter = (index: number): string[] =>
      messages[index + 1]?.role === 'tool'
        ? [messages[index + 1].tool_call_id, ...answersAfter(index + 1)]
        : []
    return firstProblem({
      "Missing required parameter: 'tools[0].function'": tools.some((tool) => !tool.function?.name),
      'tool call ids must be present and unique': ids.some((id) => !id) || hasRepeat(ids),
      'arguments: expected a string': calls.some(
        (call) => typeof call.function.arguments !== 'string',
      ),
      'Failed to parse tool call arguments as JSON': calls.some(
        (call) => !/^\{.*\}$/s.test(call.function.arguments),
      ),
      'tool_calls: empty array': messages.some(({ tool_calls }) => tool_calls?.length === 0),
      'content: expected a string, got null': messages.some(
        ({ content, tool_calls }) => !tool_calls && (content ?? null) === null,
      ),
      'tool_calls must be followed by a tool message for each id': messages.some(
        ({ role, tool_calls = [] }, index) =>
          role !== 'tool' &&
          !sameIds(
            tool_calls.map(({ id }) => id),
            answersAfter(index),
          ),
      ),
    })
  },
  reply: ({ text, calls = [] }: Turn, model: string, index: number) => ({
    id: `chat_${index}`,
    object: 'chat.completion',
    created: 1,
    model,
    choices: [
      {
        index: 0,
        finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
        message: {
          role: 'assistant',
          content: text ?? null,
          reasoning_content: 'Hm.',
          tool_calls: calls.map(({ name, args }, n) => ({
            id: `call_${index}_${n}`,
            type: 'function',
            function: { name, arguments: asJson(args) },
          })),
        },
      },
    ],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  }),
}

export const FORMATS = { anthropic, responses, chat }
export type Format = keyof typeof FORMATS
