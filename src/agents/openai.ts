import type { Agent } from './define.js'
import { modelAgent } from './model/loop.js'
import {
  fromEnv,
  type ModelOptions,
  modelOptionsSchema,
  readArguments,
  urlFromEnv,
} from './model/options.js'
import { responsesWire } from './model/responses-wire.js'
import { importOpenAI, missing } from './model/sdk.js'

/** An OpenAI model, through the Responses API. Reads OPENAI_API_KEY and OPENAI_BASE_URL. */
export function openaiAgent(model: string, options: ModelOptions = {}): Agent {
  const settings = readArguments('openaiAgent', model, modelOptionsSchema, options)
  const baseURL = settings.baseURL ?? urlFromEnv('OPENAI_BASE_URL') ?? 'https://api.openai.com/v1'
  return modelAgent(model, settings, {
    wire: responsesWire,
    url: `${baseURL}/responses`,
    async connect(basics) {
      const { OpenAI } = await importOpenAI()
      const apiKey =
        settings.apiKey ??
        fromEnv('OPENAI_API_KEY') ??
        missing('key', 'set OPENAI_API_KEY, or pass apiKey')
      return new OpenAI({ ...basics, baseURL, apiKey }).responses
    },
  })
}
