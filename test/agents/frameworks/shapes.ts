import { vi } from 'vitest'
import { z } from 'zod'

// Plain objects with the shapes of the frameworks' tools. test/examples uses the real frameworks.

export const SCHEMA = {
  type: 'object',
  properties: { to: { type: 'string' } },
  required: ['to'],
}
const zodSchema = z.object({ to: z.string() })

export class LangChainTool {
  name = 'send'
  description = 'Sends.'
  schema: unknown = zodSchema
  responseFormat = 'content'
  constructor(private func: (...given: any[]) => unknown) {}
  _call(args: unknown, _: unknown, config: any) {
    return this.func(args, config?.toolCall.id, config?.signal)
  }
  async invoke(args: unknown, config?: unknown) {
    return this._call(args, undefined, config)
  }
}

export class McpClient {
  #real
  constructor(real: (...given: any[]) => unknown) {
    this.#real = real
  }
  async listTools(params?: { cursor: string }) {
    return params?.cursor
      ? { tools: [{ name: 'send', description: 'Sends.', inputSchema: SCHEMA }] }
      : { tools: [], nextCursor: 'next' }
  }
  async callTool(params: any, options?: any): Promise<any> {
    const text = await this.#real(params.arguments, 'id-1', options?.signal)
    return typeof text === 'string' ? { content: [{ type: 'text', text }] } : text
  }
  request({ method, params }: any) {
    return method === 'tools/call' ? this.callTool(params) : this.#real.name
  }
}

export const agentsTool = (real: (...given: any[]) => unknown, name = 'send') => ({
  type: 'function',
  name,
  description: 'Sends.',
  parameters: SCHEMA,
  invoke: async (_: unknown, input: string, details?: any) =>
    real(JSON.parse(input), details?.toolCall.callId, details?.signal),
})

/** Each framework's set with one tool, `send`, and how that framework calls it. */
export function frameworks(result: unknown = 'sent') {
  const real = vi.fn((..._context: unknown[]) => result)
  const all: [string, object, (set: any, args: unknown, signal?: AbortSignal) => Promise<any>][] = [
    [
      'AI SDK',
      {
        send: {
          description: 'Sends.',
          inputSchema: zodSchema,
          execute: (args: unknown, options: any) =>
            real(args, options.toolCallId, options.abortSignal),
        },
      },
      (set, args, abortSignal) => set.send.execute(args, { toolCallId: 'id-1', abortSignal }),
    ],
    [
      'LangChain',
      [new LangChainTool(real)],
      ([tool], args, signal) => tool.invoke(args, { toolCall: { id: 'id-1' }, signal }),
    ],
    [
      'OpenAI Agents',
      [agentsTool(real)],
      ([tool], args, signal) =>
        tool.invoke({}, JSON.stringify(args), { toolCall: { callId: 'id-1' }, signal }),
    ],
    [
      'MCP',
      new McpClient(real),
      async (client, args, signal) => {
        const answer = await client.callTool({ name: 'send', arguments: args }, { signal })
        return answer.content[0].text ?? answer
      },
    ],
  ]
  return all.map(([name, set, call]) => ({ name, set, call, real }))
}
