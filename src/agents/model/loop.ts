import { ZodError } from 'zod'
import { TransportError } from '../../transport/error.js'
import { type FetchOptions, MODEL_REQUEST } from '../../transport/request.js'
import type { Agent, AgentContext } from '../define.js'
import type { ModelOptions } from './options.js'
import { type Connect, sdkSender } from './sdk.js'
import type { ModelTurn, Wire } from './wire.js'

interface Provider {
  wire: Wire
  /** Where the SDK will send the request. Recordings are kept under it. */
  url: string
  connect: Connect
}

interface Memory {
  items: unknown[]
  usedIds: Set<string>
}

function systemPrompt({ system }: ModelOptions, given: string): string {
  if (typeof system === 'function') return system(given)
  return system ? `${system}\n\n${given}` : given
}

/** The tool loop that all model agents share. */
export function modelAgent(
  model: string,
  options: ModelOptions,
  { wire, url, connect }: Provider,
): Agent {
  const send = sdkSender(connect, options.headers)

  async function ask(context: AgentContext, { items, usedIds }: Memory): Promise<ModelTurn> {
    const system = systemPrompt(options, context.system)
    const body: Record<string, unknown> = {
      ...wire.body({ model, system, items, tools: context.tools }, options),
      temperature: options.temperature,
      top_p: options.topP,
      ...options.params,
    }
    const request: FetchOptions = {
      method: 'POST',
      headers: options.headers,
      body: JSON.stringify(body),
      [MODEL_REQUEST]: {
        json: body,
        send(signal, secrets) {
          secrets.add(options.apiKey)
          return send(body, signal, secrets)
        },
      },
    }
    const reply: unknown = await (await context.fetch(url, request)).json()
    try {
      return wire.read(reply, usedIds)
    } catch (error) {
      if (!(error instanceof ZodError)) throw error
      throw new TransportError(
        'provider',
        `the reply from ${url} is not in the expected format, at ${error.issues[0]?.path.join('.')}`,
      )
    }
  }

  return {
    name: options.name ?? model,
    async run(context) {
      context.state.memory ??= { items: [], usedIds: new Set() }
      const memory = context.state.memory as Memory
      const said: string[] = []
      memory.items.push({ role: 'user', content: context.input })
      for (let step = 0; step < context.maxSteps; step++) {
        const { items, calls, text, paused } = await ask(context, memory)
        memory.items.push(...items)
        if (text) said.push(text)
        if (calls.length === 0 && !paused) break
        const results = await Promise.all(
          calls.map(async ({ id, name, args }) => ({ id, text: await context.call(name, args) })),
        )
        if (results.length > 0) memory.items.push(...wire.results(results))
      }
      return said.join('\n')
    },
  }
}
