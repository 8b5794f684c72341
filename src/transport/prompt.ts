import { isRecord } from '../util/validate.js'

/** What a request tells a model before the conversation starts. */
export interface Prompt {
  model?: string
  /** Empty when the request has no system prompt. */
  system: string
}

/** Gemini, Vertex, Bedrock and Azure name the model in the URL. */
const MODEL_IN_PATH =
  /\/models\/([^/:]+):|\/model\/(.+)\/(?:converse|invoke)|\/deployments\/([^/]+)\//

export function modelOf(fields: Record<string, unknown>, path: string): string | undefined {
  if (typeof fields.model === 'string') return fields.model
  const name = MODEL_IN_PATH.exec(path)?.slice(1).find(Boolean)
  return name?.replace(/%3A/gi, ':').replace(/%2F/gi, '/')
}

/** Text comes as a string, as a list of blocks, or as Gemini's `parts`. */
function textsIn(content: unknown): string[] {
  if (typeof content === 'string') return [content]
  if (Array.isArray(content)) return content.flatMap(textsIn)
  return isRecord(content) ? textsIn(content.text ?? content.parts) : []
}

function systemMessages(messages: unknown): unknown[] {
  if (!Array.isArray(messages)) return []
  return messages
    .filter(isRecord)
    .filter(({ role }) => role === 'system' || role === 'developer')
    .map(({ content }) => content)
}

/** Undefined for a request that holds no conversation, such as one for an embedding. */
export function promptOf(fields: Record<string, unknown>, path: string): Prompt | undefined {
  const conversation =
    fields.messages ??
    fields.contents ??
    fields.prompt ??
    (/\/responses\/?$/.test(path) ? fields.input : undefined)
  if (conversation === undefined) return undefined
  const texts = textsIn([
    fields.system,
    fields.instructions,
    fields.systemInstruction ?? fields.system_instruction,
    systemMessages(fields.messages ?? fields.input),
  ])
  return { model: modelOf(fields, path), system: texts.filter(Boolean).join('\n\n') }
}
