import { z } from 'zod'
import { closedObject, InputError } from '../core/index.js'
import type { Agent } from './define.js'
import { anthropicWire } from './model/anthropic-wire.js'
import { chatWire } from './model/chat-wire.js'
import { modelAgent } from './model/loop.js'
import {
  fromEnv,
  type ModelOptions,
  modelOptionsSchema,
  modelOptionsShape,
  readArguments,
  unlessBlank,
  urlFromEnv,
} from './model/options.js'
import { responsesWire } from './model/responses-wire.js'
import { importSdk, missing } from './model/sdk.js'

const importOpenAI = (): Promise<typeof import('openai')> =>
  importSdk('openai', () => import('openai'))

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

interface AzureOptions extends Omit<ModelOptions, 'baseURL'> {
  /** `https://NAME.openai.azure.com`, or that with `/openai/v1`. Default: AZURE_OPENAI_ENDPOINT. */
  endpoint?: string
  /** For Chat Completions. Default: OPENAI_API_VERSION, else 2024-10-21, or 2024-12-01-preview for a name such as `o3-mini`. */
  apiVersion?: string
  /** Default: `chat`. From gpt-5.4 on, tools with reasoning need `responses`. */
  api?: 'chat' | 'responses'
}

const { baseURL: endpointSchema, ...sharedShape } = modelOptionsShape
const azureSchema = closedObject({
  ...sharedShape,
  endpoint: endpointSchema,
  apiVersion: unlessBlank(z.string()),
  api: z.enum(['chat', 'responses']).default('chat'),
})

/** The o-series models are refused under the older version. */
function defaultVersion(deployment: string): string {
  return /(^|[^a-z\d])o\d/i.test(deployment) ? '2024-12-01-preview' : '2024-10-21'
}

/** The key or the Entra token that the user put in a header. */
function headerValue(
  headers: Record<string, string> | undefined,
  name: string,
): string | undefined {
  return new Headers(headers).get(name)?.replace(/^Bearer\s*/i, '') || undefined
}

/**
 * A deployment on Azure OpenAI. Reads AZURE_OPENAI_ENDPOINT, and AZURE_OPENAI_API_KEY or an Entra token
 * in AZURE_OPENAI_AD_TOKEN.
 */
export function azureAgent(deployment: string, options: AzureOptions = {}): Agent {
  const settings = readArguments('azureAgent', deployment, azureSchema, options)
  const endpoint = settings.endpoint ?? urlFromEnv('AZURE_OPENAI_ENDPOINT')
  const root = endpoint?.replace(/\/openai\/v1$/, '') ?? 'https://endpoint-not-set.invalid'
  const usesChat = settings.api === 'chat'
  // The v1 API has no versions, and takes the deployment as the model.
  const usesV1 = !usesChat || endpoint?.endsWith('/openai/v1') === true
  const apiVersion =
    settings.apiVersion ?? fromEnv('OPENAI_API_VERSION') ?? defaultVersion(deployment)
  const baseURL = `${root}/openai/${usesV1 ? 'v1' : `deployments/${encodeURIComponent(deployment)}`}`
  const path = usesChat ? 'chat/completions' : 'responses'
  return modelAgent(deployment, settings, {
    wire: usesChat ? chatWire('max_completion_tokens') : responsesWire,
    url: `${baseURL}/${path}${usesV1 ? '' : `?api-version=${apiVersion}`}`,
    async connect(basics) {
      const { AzureOpenAI, OpenAI } = await importOpenAI()
      if (!endpoint) missing('endpoint', 'set AZURE_OPENAI_ENDPOINT, or pass endpoint')
      const key =
        settings.apiKey ??
        headerValue(settings.headers, 'api-key') ??
        fromEnv('AZURE_OPENAI_API_KEY')
      const apiKey =
        key ??
        headerValue(settings.headers, 'authorization') ??
        fromEnv('AZURE_OPENAI_AD_TOKEN') ??
        missing('key', 'set AZURE_OPENAI_API_KEY or AZURE_OPENAI_AD_TOKEN, or pass apiKey')
      // baseURL, because the SDK refuses `endpoint` whenever OPENAI_BASE_URL happens to be set.
      const common = { ...basics, baseURL, apiKey, organization: null, project: null }
      // AzureOpenAI sends its key as `api-key`, and OpenAI as the bearer token that Entra needs.
      const client =
        key && !usesV1
          ? new AzureOpenAI({ ...common, apiVersion })
          : new OpenAI({ ...common, defaultQuery: usesV1 ? {} : { 'api-version': apiVersion } })
      return usesChat ? client.chat.completions : client.responses
    },
  })
}
