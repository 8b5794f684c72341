import { z } from 'zod'
import { fetchReply, textOf } from '../transport/reply.js'
import type { Named } from '../util/named.js'
import { closedObject, nameSchema, validate } from '../util/validate.js'
import { type Agent } from './define.js'
import { webUrlSchema } from './model/options.js'
import { remoteAgent } from './remote/turn.js'
import { currentRuntime, outsideEpisode } from './runtime.js'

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
  return remoteAgent(name, async (body, { signal }) => {
    const { secrets } = currentRuntime()
    secrets.addRequest(Object.entries(headers ?? {}), new URL(url))
    // Not the episode's fetch: a replayed reply would make none of its calls.
    const reply = await outsideEpisode(() =>
      fetchReply(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body,
        signal,
      }),
    )
    const text = textOf(reply)
    if (reply.status >= 300)
      throw new Error(
        `its server answered HTTP ${reply.status}: ${secrets.hideInError(text).slice(0, ERROR_KEPT)}`,
      )
    return text
  })
}
