import type { Agent } from './define.js'
import { anthropicWire } from './model/anthropic-wire.js'
import { modelAgent } from './model/loop.js'
import {
  fromEnv,
  type ModelOptions,
  modelOptionsSchema,
  readArguments,
  urlFromEnv,
} from './model/options.js'
import { importSdk, missing } from './model/sdk.js'

/** A Claude model, through the Messages API. Reads ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL. */
export function anthropicAgent(model: string, options: ModelOptions = {}): Agent {
  const settings = readArguments('anthropicAgent', model, modelOptionsSchema, options)
  const baseURL =
    settings.baseURL ?? urlFromEnv('ANTHROPIC_BASE_URL') ?? 'https://api.anthropic.com'
  return modelAgent(model, settings, {
    wire: anthropicWire,
    url: `${baseURL}/v1/messages`,
    async connect(basics) {
      const { Anthropic } = await importSdk('@anthropic-ai/sdk', () => import('@anthropic-ai/sdk'))
      const apiKey = settings.apiKey ?? fromEnv('ANTHROPIC_API_KEY') ?? null
      const authToken = apiKey
        ? null
        : (fromEnv('ANTHROPIC_AUTH_TOKEN') ??
          missing('key', 'set ANTHROPIC_API_KEY, or pass apiKey'))
      return new Anthropic({ ...basics, baseURL, apiKey, authToken }).messages
    },
  })
}
