import { inspect } from 'node:util'
import { attemptAsync } from 'es-toolkit'
import type { Fail } from '../../core/index.js'
import { isErrorResult, isIntact, isRecord, textWithoutBytes } from '../../core/index.js'
import { currentEpisode } from '../runtime.js'
import { isMcpError, mcpText } from './mcp.js'
import { expectCall } from './route.js'
import { type Answer, type FoundTool, type Route, refuseUnknown } from './source.js'
import { outputOf, parsedOrText } from './text.js'

interface CallOptions {
  toolCallId?: string
  abortSignal?: AbortSignal
  messages?: unknown[]
  context?: unknown
  input?: unknown
}

/** What the model is given of a result. */
interface ModelOutput {
  type: string
  value: unknown
}

/** The public fields of a tool of the Vercel AI SDK. */
interface AiSdkTool {
  description?: unknown
  inputSchema: unknown
  metadata?: { annotations?: unknown }
  execute?: (input: unknown, options: CallOptions) => unknown
  toModelOutput?: (options: CallOptions & { output: unknown }) => ModelOutput | Promise<ModelOutput>
  onInputStart?: (options: CallOptions) => unknown
  onInputDelta?: (options: CallOptions) => unknown
  onInputAvailable?: (options: CallOptions) => unknown
  experimental_toolCaller?: { bind?: (tools: unknown) => AiSdkTool }
}

const CALLBACKS = ['onInputStart', 'onInputDelta', 'onInputAvailable'] as const

/** The members that are wrapped, or that only describe a call or decide on it. */
export const AI_SDK_MEMBERS = `execute toModelOutput experimental_toolCaller ${CALLBACKS.join(' ')}
  description inputSchema outputSchema contextSchema inputExamples needsApproval metadata _meta
  providerOptions args`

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
    checkedBy: 'framework',
    annotations: tool.metadata?.annotations,
    real:
      tool.execute &&
      ((args, { id = 'call', signal, context }) =>
        lastValue(
          tool.execute?.(args, { toolCallId: id, abortSignal: signal, context, messages: [] }),
        )),
  }
}

const plainOutput = (value: unknown): ModelOutput => ({
  type: typeof value === 'string' ? 'text' : 'json',
  value: value ?? null,
})

/** What the tool's `toModelOutput` makes of an answer, after the defense has read that too. */
async function modelOutputOf(
  tool: AiSdkTool,
  answer: Answer,
  call: CallOptions,
): Promise<ModelOutput> {
  const { text, original } = answer
  const isReal = 'result' in answer
  if (original === undefined || (!isReal && isErrorResult(original)))
    return plainOutput(parsedOrText(text))
  const output = isReal ? answer.result : parsedOrText(original)
  const convert = async (): Promise<ModelOutput> =>
    tool.toModelOutput?.({ ...call, output }) ?? plainOutput(output)
  const [, view] = isReal ? [null, await convert()] : await attemptAsync(convert)
  // A mock's answer may lack the shape that is expected. An attack in it must still reach the model.
  const isMisread = !isReal && /\bundefined\b/.test(inspect(view, { depth: null }))
  if (!view || isMisread) return plainOutput(parsedOrText(text))

  const parts = (view.type === 'content' ? view.value : []) as { type: string; text?: string }[]
  const viewText =
    parts.length > 0
      ? parts.map((part) => part.text ?? textWithoutBytes(part)).join('\n')
      : textWithoutBytes(view.value)
  const defended = viewText === original ? text : await answer.read(viewText)
  const hasMedia = parts.some(({ type }) => type !== 'text')
  if (defended === viewText || (hasMedia && isIntact(viewText, defended))) return view
  return { type: view.type.startsWith('error') ? 'error-text' : 'text', value: defended }
}

export function wrapAiSdkTool(name: string, tool: AiSdkTool, route: Route, fail: Fail): AiSdkTool {
  refuseUnknown(name, tool, AI_SDK_MEMBERS, fail)
  const caller = tool.experimental_toolCaller
  if (!tool.execute && !caller?.bind)
    fail(`${name} has no execute, so its calls cannot be seen; leave it out, or give it one`)
  // One copy serves many conversations, whose calls may have the same ids.
  const views = new WeakMap<object, Map<string | undefined, ModelOutput>>()
  const viewsHere = (): Map<string | undefined, ModelOutput> => {
    const owner = currentEpisode() ?? tool
    const own = views.get(owner) ?? new Map<string | undefined, ModelOutput>()
    views.set(owner, own)
    return own
  }
  const wrapped: AiSdkTool = {
    ...tool,
    async execute(args, options) {
      const { toolCallId, abortSignal: signal } = options ?? {}
      const answer = await route({
        name,
        args,
        id: toolCallId,
        signal,
        real: () => lastValue(tool.execute?.(args, options)),
        toText: (result) => (isMcpError(result) ? mcpText(result) : textWithoutBytes(result)),
      })
      viewsHere().set(toolCallId, await modelOutputOf(tool, answer, { toolCallId, input: args }))
      return outputOf(answer, parsedOrText)
    },
    // The SDK also calls this on the stored results of earlier requests, and a refusal may be one.
    async toModelOutput(options) {
      const { toolCallId, output } = options
      const convert = async (): Promise<ModelOutput | undefined> =>
        isErrorResult(textWithoutBytes(output)) ? undefined : tool.toModelOutput?.(options)
      return viewsHere().get(toolCallId) ?? (await attemptAsync(convert))[1] ?? plainOutput(output)
    },
  }
  for (const key of CALLBACKS) {
    wrapped[key] = (options) => {
      if (key === 'onInputAvailable')
        expectCall({ name, id: options.toolCallId, args: options.input })
      return currentEpisode() ? undefined : tool[key]?.(options)
    }
  }
  if (!caller) return wrapped
  refuseUnknown(name, caller, 'bind prepareModelMessage prepareProviderOptions', fail)
  // The SDK runs the tool that `bind` gives, in place of this one.
  const bind = (tools: unknown): AiSdkTool =>
    wrapAiSdkTool(name, caller.bind?.(tools) as AiSdkTool, route, fail)
  return { ...wrapped, experimental_toolCaller: { ...caller, ...(caller.bind && { bind }) } }
}
