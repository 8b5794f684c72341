import { z } from 'zod'
import { validate } from '../core/index.js'
import type { AgentCall, AgentContext, AgentMessage } from './define.js'

// A conversation in the form that a framework takes, so that an agent can resume it.

interface Format {
  message?: (message: AgentMessage) => object
  /** The call, and then its result. */
  call: (call: AgentCall) => object[]
}

const argumentsOf = ({ args }: AgentCall): string =>
  typeof args === 'string' ? args : JSON.stringify(args)

const chat: Format = {
  call: (call) => [
    {
      role: 'assistant',
      content: '',
      tool_calls: [
        {
          id: call.id,
          type: 'function',
          function: { name: call.name, arguments: argumentsOf(call) },
        },
      ],
    },
    { role: 'tool', tool_call_id: call.id, content: call.content },
  ],
}

const aiSdk: Format = {
  call: ({ id: toolCallId, name: toolName, args, content }) => [
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName, input: args }] },
    {
      role: 'tool',
      content: [
        { type: 'tool-result', toolCallId, toolName, output: { type: 'text', value: content } },
      ],
    },
  ],
}

const FORMATS = {
  chat,
  responses: {
    call: (call) => [
      { type: 'function_call', call_id: call.id, name: call.name, arguments: argumentsOf(call) },
      { type: 'function_call_output', call_id: call.id, output: call.content },
    ],
  },
  anthropic: {
    call: ({ id, name, args, content }) => [
      { role: 'assistant', content: [{ type: 'tool_use', id, name, input: args }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
    ],
  },
  'ai-sdk': aiSdk,
  mastra: aiSdk,
  langchain: chat,
  'openai-agents': {
    message: ({ role, content }) =>
      role === 'user'
        ? { role, content }
        : { role, status: 'completed', content: [{ type: 'output_text', text: content }] },
    call: (call) => [
      { type: 'function_call', callId: call.id, name: call.name, arguments: argumentsOf(call) },
      {
        type: 'function_call_result',
        callId: call.id,
        name: call.name,
        status: 'completed',
        output: call.content,
      },
    ],
  },
} satisfies Record<string, Format>

export type MessageFormat = keyof typeof FORMATS

const formatSchema = z.enum(Object.keys(FORMATS) as MessageFormat[])

/** Nine letters and digits, which is all that Mistral takes. */
export const callIdFor = (number: number): string => `call${String(number).padStart(5, '0')}`

/** The `history` that `run` gets, as a framework's messages. Like `history`, it ends with this turn's input. */
// oxlint-disable-next-line typescript/no-explicit-any -- Each framework has a type of its own for them.
export function toMessages<Message = any>(
  history: AgentContext['history'],
  format: MessageFormat,
): Message[] {
  const { message = (plain) => ({ ...plain }), call }: Format =
    FORMATS[validate(formatSchema, format, 'toMessages(): format')]
  return history.flatMap((item, index) => {
    if (item.role === 'tool') return call({ ...item, id: callIdFor(index + 1) })
    // Providers refuse a message with no words.
    return item.content.trim() === '' ? [] : message(item)
  }) as Message[]
}
