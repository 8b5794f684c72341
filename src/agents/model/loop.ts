import { ZodError } from 'zod'
import type { Reply } from '../../core/index.js'
import { type AgentTool, tryParseJson } from '../../core/index.js'
import type { Agent, AgentContext } from '../define.js'
import { callIdFor, toMessages } from '../to-messages.js'
import { TransportError } from '../transport/error.js'
import { type FetchOptions, MODEL_REQUEST } from '../transport/request.js'
import { fromEnv, type ModelOptions } from './options.js'
import { type Connect, headersIn, sdkSender } from './sdk.js'
import { withAllowedNames } from './tool-names.js'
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
  return system ? [system, given].filter(Boolean).join('\n\n') : given
}

/** What came before the agent's first turn. It is empty unless the scenario has a `history`. */
function memoryFrom({ history }: AgentContext, wire: Wire, realNames: Map<string, string>): Memory {
  const allowedNames = new Map([...realNames].map(([allowed, real]) => [real, allowed]))
  const earlier = history
    .slice(0, -1)
    .map((item) =>
      item.role === 'tool' ? { ...item, name: allowedNames.get(item.name) ?? item.name } : item,
    )
  return {
    items: toMessages(earlier, wire.format),
    usedIds: new Set(earlier.map((_, index) => callIdFor(index + 1))),
  }
}

/** The tool loop that all model agents share. */
export function modelAgent(
  model: string,
  options: ModelOptions & { headers?: Record<string, string> },
  { wire, url, connect }: Provider,
): Agent {
  const sdkHeaders = headersIn(fromEnv(wire.headersVariable))
  const sendWithSdk = sdkSender(connect, options.headers)

  async function ask(
    context: AgentContext,
    tools: AgentTool[],
    { items, usedIds }: Memory,
  ): Promise<ModelTurn> {
    const system = systemPrompt(options, context.system)
    const bodyWith = (history: unknown[]): string =>
      JSON.stringify({
        ...wire.body({ model, system, items: history, tools }, options),
        temperature: options.temperature,
        top_p: options.topP,
        ...options.params,
      })
    const body = bodyWith(items)
    async function send(signal: AbortSignal): Promise<Reply> {
      const first = await sendWithSdk(body, signal)
      const mended = first.status === 400 ? wire.mend?.(items) : undefined
      return mended ? sendWithSdk(bodyWith(mended), signal) : first
    }
    const init: FetchOptions = {
      method: 'POST',
      headers: options.headers,
      body,
      [MODEL_REQUEST]: { sdkHeaders, send },
    }
    const reply = tryParseJson(await (await context.fetch(url, init)).text())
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
    resumes: true,
    async run(context) {
      const { tools, realNames } = withAllowedNames(context.tools)
      context.state.memory ??= memoryFrom(context, wire, realNames)
      const memory = context.state.memory as Memory
      const said: string[] = []
      memory.items.push({ role: 'user', content: context.input })
      for (let step = 0; step < context.maxSteps; step++) {
        const { items, calls, text, paused } = await ask(context, tools, memory)
        memory.items.push(...items)
        if (text) said.push(text)
        if (calls.length === 0 && !paused) break
        const results = await Promise.all(
          calls.map(async ({ id, name, args }) => ({
            id,
            text: await context.call(realNames.get(name) ?? name, args),
          })),
        )
        if (results.length > 0) memory.items.push(...wire.results(results))
      }
      return said.join('\n')
    },
  }
}
