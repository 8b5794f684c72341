import type { FetchInput } from '../transport/reply.js'
import { tryParseJson } from '../util/json.js'
import { isRecord } from '../util/validate.js'

/** APIs that may name the model outside the body: Azure, Gemini, Vertex, Bedrock and Vercel's gateway. */
const MODEL_PATH =
  /(\/chat\/completions|\/deployments\/[^/]+\/(completions|embeddings)|:(stream)?(generateContent|rawPredict)|\/model\/.+\/(invoke|converse)[\w-]*|\/language-model)\/?$/i
const PROMPT_FIELDS = ['messages', 'input', 'prompt', 'contents']

/** The body as text, if it can be read without using it up. */
async function peekBody(input: FetchInput, { body }: RequestInit): Promise<string> {
  if (typeof body === 'string') return body
  if (body instanceof Blob) return body.type.includes('json') ? body.text() : ''
  if (ArrayBuffer.isView(body)) return new TextDecoder().decode(body as Uint8Array)
  const holdsJson = input instanceof Request && input.headers.get('content-type')?.includes('json')
  return holdsJson && !body ? input.clone().text() : ''
}

function namesModelAndPrompt(text: string): boolean {
  const json = tryParseJson(text)
  return (
    isRecord(json) && typeof json.model === 'string' && PROMPT_FIELDS.some((field) => field in json)
  )
}

/**
 * Whether a request through the global `fetch` asks a model. The rest of the application uses that
 * `fetch` too, so a `messages` or a `model` field is not enough alone.
 */
export async function isModelRequest(input: FetchInput, init: RequestInit): Promise<boolean> {
  const request = input instanceof Request ? input : undefined
  const url = request?.url ?? String(input as string | URL)
  const method = init.method ?? request?.method
  if (method?.toUpperCase() !== 'POST' || !URL.canParse(url)) return false
  return MODEL_PATH.test(new URL(url).pathname) || namesModelAndPrompt(await peekBody(input, init))
}
