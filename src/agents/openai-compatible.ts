import { InputError } from '../util/errors.js'
import type { Agent } from './define.js'
import { chatWire } from './model/chat-wire.js'
import { modelAgent } from './model/loop.js'
import {
  fromEnv,
  type ModelOptions,
  modelOptionsSchema,
  readArguments,
  urlFromEnv,
} from './model/options.js'
import { importOpenAI } from './model/sdk.js'

/** Any Chat Completions server: Ollama, vLLM, llama.cpp, a gateway. */
export function openaiCompatibleAgent(model: string, options: ModelOptions = {}): Agent {
  const settings = readArguments('openaiCompatibleAgent', model, modelOptionsSchema, options)
  const baseURL = settings.baseURL ?? urlFromEnv('OPENAI_BASE_URL')
  if (!baseURL) {
    throw new InputError(
      'openaiCompatibleAgent(): baseURL is missing; pass one such as "http://127.0.0.1:11434/v1", or set OPENAI_BASE_URL',
    )
  }
  return modelAgent(model, settings, {
    wire: chatWire('max_tokens'),
    url: `${baseURL}/chat/completions`,
    async connect(basics) {
      const { OpenAI } = await importOpenAI()
      // OPENAI_API_KEY belongs with OPENAI_BASE_URL; no other server is sent it.
      const shared = settings.baseURL ? undefined : fromEnv('OPENAI_API_KEY')
      const apiKey = settings.apiKey ?? shared ?? 'none'
      const client = new OpenAI({ ...basics, baseURL, apiKey, organization: null, project: null })
      return client.chat.completions
    },
  })
}
