import { currentEpisode } from '../agents/runtime.js'
import type { Fail } from '../util/errors.js'
import { isRecord } from '../util/validate.js'
import type { FoundTool, Route } from './source.js'
import { outputOf, parsedOrText } from './text.js'

interface CallOptions {
  toolCallId?: string
  abortSignal?: AbortSignal
  messages?: unknown[]
}

/** The public fields of a tool of the Vercel AI SDK. */
interface AiSdkTool {
  description?: unknown
  inputSchema: unknown
  metadata?: { annotations?: unknown }
  execute?: (input: unknown, options: CallOptions) => unknown
  toModelOutput?: (options: { toolCallId: string; output: unknown }) => unknown
}

export const isAiSdkTool = (value: unknown): value is AiSdkTool =>
  isRecord(value) && 'inputSchema' in value

/** A tool may stream its progress. The last value is its result. */
async function lastValue(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result
  let last: unknown
  for await (const value of result as AsyncIterable<unknown>) last = value
  return last
}

/** The SDK takes a schema, a function that makes one, or the result of its `jsonSchema()`. */
function schemaOf(given: unknown): unknown {
  const isLazy = typeof given === 'function' && !('~standard' in given)
  const schema: unknown = isLazy ? given() : given
  return isRecord(schema) && 'jsonSchema' in schema ? schema.jsonSchema : schema
}

export function readAiSdkTool(name: string, tool: AiSdkTool): FoundTool {
  return {
    name,
    description: typeof tool.description === 'string' ? tool.description : undefined,
    schema: schemaOf(tool.inputSchema),
    getsParsed: true,
    annotations: tool.metadata?.annotations,
    real:
      tool.execute &&
      ((args) => lastValue(tool.execute?.(args, { toolCallId: 'call', messages: [] }))),
  }
}

export function wrapAiSdkTool(name: string, tool: AiSdkTool, route: Route, fail: Fail): AiSdkTool {
  if (!tool.execute)
    fail(`${name} has no execute, so its calls cannot be seen; leave it out, or give it one`)
  // A refusal or a mock's answer may not have the shape that the tool's toModelOutput expects.
  const answeredByUs = new Set<string | undefined>()
  const wrapped: AiSdkTool = {
    ...tool,
    async execute(args, options) {
      const answer = await route({
        name,
        args,
        id: options?.toolCallId,
        signal: options?.abortSignal,
        real: () => lastValue(tool.execute?.(args, options)),
      })
      if (!('result' in answer)) answeredByUs.add(options?.toolCallId)
      return outputOf(answer, parsedOrText)
    },
  }
  if (tool.toModelOutput) {
    wrapped.toModelOutput = (options) =>
      currentEpisode() || answeredByUs.has(options.toolCallId)
        ? { type: typeof options.output === 'string' ? 'text' : 'json', value: options.output }
        : tool.toModelOutput?.(options)
  }
  return wrapped
}
