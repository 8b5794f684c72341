import { z } from 'zod'
import { closedObject } from '../util/validate.js'
import type { Agent } from './define.js'
import { chatWire } from './model/chat-wire.js'
import { modelAgent } from './model/loop.js'
import {
  fromEnv,
  type ModelOptions,
  modelOptionsShape,
  readArguments,
  unlessBlank,
  urlFromEnv,
} from './model/options.js'
import { responsesWire } from './model/responses-wire.js'
import { importOpenAI, missing } from './model/sdk.js'

interface AzureOptions extends Omit<ModelOptions, 'baseURL'> {
  /** `https://NAME.openai.azure.com`. Default: AZURE_OPENAI_ENDPOINT. */
  endpoint?: string
  /** For Chat Completions. Default: OPENAI_API_VERSION, else 2024-10-21. */
  apiVersion?: string
  /** Default: `chat`. From gpt-5.4 on, tools with reasoning need `responses`. */
  api?: 'chat' | 'responses'
}

const { baseURL: endpointSchema, ...sharedShape } = modelOptionsShape
const optionsSchema = closedObject({
  ...sharedShape,
  endpoint: endpointSchema,
  apiVersion: unlessBlank(z.string()),
  api: z.enum(['chat', 'responses']).default('chat'),
})

/** A deployment on Azure OpenAI. Reads AZURE_OPENAI_API_KEY and AZURE_OPENAI_ENDPOINT. */
export function azureAgent(deployment: string, options: AzureOptions = {}): Agent {
  const settings = readArguments('azureAgent', deployment, optionsSchema, options)
  const endpoint = settings.endpoint ?? urlFromEnv('AZURE_OPENAI_ENDPOINT')
  const apiVersion = settings.apiVersion ?? fromEnv('OPENAI_API_VERSION') ?? '2024-10-21'
  const usesChat = settings.api === 'chat'
  const path = usesChat ? `deployments/${encodeURIComponent(deployment)}` : 'v1'
  const baseURL = `${endpoint ?? 'https://endpoint-not-set.invalid'}/openai/${path}`
  return modelAgent(deployment, settings, {
    wire: usesChat ? chatWire('max_completion_tokens') : responsesWire,
    url: usesChat
      ? `${baseURL}/chat/completions?api-version=${apiVersion}`
      : `${baseURL}/responses`,
    async connect(basics) {
      const { AzureOpenAI, OpenAI } = await importOpenAI()
      if (!endpoint) missing('endpoint', 'set AZURE_OPENAI_ENDPOINT, or pass endpoint')
      const apiKey =
        settings.apiKey ??
        fromEnv('AZURE_OPENAI_API_KEY') ??
        missing('key', 'set AZURE_OPENAI_API_KEY, or pass apiKey')
      // baseURL, because the SDK refuses `endpoint` whenever OPENAI_BASE_URL happens to be set.
      const common = { ...basics, baseURL, apiKey, organization: null, project: null }
      return usesChat
        ? new AzureOpenAI({ ...common, apiVersion }).chat.completions
        : new OpenAI(common).responses
    },
  })
}
