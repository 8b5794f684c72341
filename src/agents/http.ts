import { z } from 'zod'
import type { Named } from '../io/named.js'
import { closedObject, nameSchema, validate } from '../io/validate.js'
import { readReply, textOf } from '../transport/reply.js'
import { type Agent, backstageOf } from './define.js'
import { webUrlSchema } from './model/options.js'
import { remoteAgent } from './remote/turn.js'

interface HttpOptions extends Named {
  /** Gets a POST for each turn. It must be able to reach this machine's loopback. */
  url: string
  headers?: Record<string, string>
}

const optionsSchema = closedObject({
  name: nameSchema.default('http'),
  url: webUrlSchema,
  headers: z.record(z.string(), z.string()).optional(),
})

const ERROR_KEPT = 1000

/** A service in any language: JSON in a POST, tools over MCP, its reply in the response. */
export function httpAgent(options: HttpOptions): Agent {
  const { name, url, headers } = validate(optionsSchema, options, 'httpAgent()')
  return remoteAgent(name, async (body, { signal, state }) => {
    const { secrets } = backstageOf(state)
    secrets.addRequest(Object.entries(headers ?? {}), new URL(url))
    // Not the episode's fetch: a replayed reply would make none of its calls.
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      signal,
    })
    const text = textOf(await readReply(response))
    if (!response.ok)
      throw new Error(
        `its server answered HTTP ${response.status}: ${secrets.hideInError(text).slice(0, ERROR_KEPT)}`,
      )
    return text
  })
}
