import { z } from 'zod'
import type { Named } from '../core/index.js'
import { closedObject, nameSchema, validate } from '../core/index.js'
import type { Agent } from './define.js'
import { webUrlSchema } from './model/options.js'
import { type Models, modelsSchema } from './remote/model-proxy.js'
import { remoteAgent } from './remote/turn.js'
import { outsideEpisode } from './runtime.js'
import { fetchReply } from './transport/reply.js'
import { hideInError, rememberOptions } from './transport/secrets.js'

interface HttpOptions extends Named {
  /** Gets a POST for each turn. It must be able to reach this machine's loopback. */
  url: string
  headers?: Record<string, string>
  /**
   * The base URL of each model's API, under a name of your choice. Each turn's `models` gives that name
   * a loopback URL. Requests sent there are recorded, replayed and counted against the budget.
   */
  models?: Models
}

const optionsSchema = closedObject({
  name: nameSchema.default('http'),
  url: webUrlSchema,
  headers: z.record(z.string(), z.string()).optional(),
  models: modelsSchema.optional(),
})

const ERROR_KEPT = 1000

/** A service in any language: JSON in a POST, tools over MCP, its reply in the response. */
export function httpAgent(options: HttpOptions): Agent {
  rememberOptions(options)
  const { name, url, headers, models } = validate(optionsSchema, options, 'httpAgent()')
  return remoteAgent({ name, models }, async ({ json: body, signal }) => {
    // Not the episode's fetch: a replayed reply would make none of its calls.
    const reply = await outsideEpisode(() =>
      fetchReply(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body,
        signal,
      }),
    )
    // A reply that is not UTF-8 loses its stray bytes, as a command's does, and keeps the rest.
    const text = Buffer.from(reply.body).toString()
    if (reply.status >= 300)
      throw new Error(
        `its server answered HTTP ${reply.status}: ${hideInError(text).slice(0, ERROR_KEPT)}`,
      )
    return text
  })
}
