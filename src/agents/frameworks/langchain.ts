import type { Fail } from '../../core/index.js'
import { asError, isRecord, textWithoutBytes } from '../../core/index.js'
import { currentEpisode } from '../runtime.js'
import type { Answer, FoundTool, Route } from './source.js'
import { markedOutputOf, outputOf, screened } from './text.js'

interface CallConfig {
  toolCall?: { id?: string }
  signal?: AbortSignal
  context?: unknown
}

interface RunManager {
  handleToolEvent?: (chunk: unknown) => unknown
}

/** A `ToolMessage`, or LangGraph's `Command`. LangChain passes either on as it is. */
interface DirectOutput {
  content?: unknown
  status?: string
  tool_call_id?: string
  update?: { messages?: DirectOutput[] }
  goto?: unknown[]
}

/** What LangChain documents of a `StructuredTool`. */
interface LangChainTool {
  name: string
  description?: string
  schema: unknown
  metadata?: { annotations?: unknown }
  responseFormat?: string
  invoke: (input: unknown, config?: CallConfig) => Promise<unknown>
  func?: LangChainTool['_call']
  /** The abstract method that each subclass implements. Every way to call a tool ends in it. */
  _call?: (input: unknown, runManager?: RunManager, config?: CallConfig) => unknown
}

export const isLangChainTool = (value: unknown): value is LangChainTool =>
  isRecord(value) && typeof value.invoke === 'function' && 'schema' in value

/** What the model is shown for a tool that takes one string. */
const ONE_STRING = { type: 'object', properties: { input: { type: 'string' } } }

/** LangChain gives such a tool a schema that turns `{ input }` into the string. */
function takesOneString({ schema }: LangChainTool): boolean {
  const { '~standard': standard } = Object(schema) as {
    '~standard'?: { validate: (value: unknown) => { value?: unknown } }
  }
  return standard?.validate({ input: 'text' }).value === 'text'
}

/** Runs the real tool. A generator's yields are progress for the application, and it returns its result. */
async function runTool(
  tool: LangChainTool,
  ...[input, runManager, config]: Parameters<Required<LangChainTool>['_call']>
): Promise<[content: unknown, artifact?: unknown]> {
  let result = await tool._call?.(input, runManager, config)
  if (Symbol.asyncIterator in Object(result) && 'next' in Object(result)) {
    const steps = result as AsyncIterator<unknown, unknown>
    let step = await steps.next()
    for (; !step.done; step = await steps.next()) await runManager?.handleToolEvent?.(step.value)
    result = step.value
  }
  return tool.responseFormat === 'content_and_artifact' ? (result as [unknown, unknown]) : [result]
}

const isDirect = (value: unknown): value is DirectOutput =>
  isRecord(value) && value.lc_direct_tool_output === true

/** The message that answers the call. */
const messageIn = (output: DirectOutput): DirectOutput | undefined =>
  output.tool_call_id
    ? output
    : [output.update?.messages ?? []].flat().findLast((each) => each.tool_call_id)

function toText(result: unknown): string {
  const message = isDirect(result) ? messageIn(result) : undefined
  const text = textWithoutBytes(message ? message.content : result)
  return message?.status === 'error' ? asError(text) : text
}

/** A copy of a message or a command, of the same class. */
function changed(given: DirectOutput, changes: DirectOutput): DirectOutput {
  const isPlain = given.constructor === Object
  const Class = given.constructor as new (fields: object) => DirectOutput
  const fields = Object.entries({ ...given, ...changes }).filter(([key]) => !key.startsWith('lc_'))
  return isPlain ? { ...given, ...changes } : new Class(Object.fromEntries(fields))
}

/** Keeps a command's meaning, with its message as the defense left it. The defense reads the rest too. */
async function directOutputOf(output: DirectOutput, answer: Answer): Promise<unknown> {
  const message = messageIn(output)
  if (!message) return 'result' in answer ? output : answer.text
  const isMedia = typeof message.content !== 'string' && 'result' in answer
  const defended = isMedia ? message : changed(message, { content: answer.text })
  if (message === output) return defended
  const messages = [output.update?.messages ?? []].flat()
  const rest = { ...output.update, messages: messages.filter((each) => each !== message) }
  if (!(await screened(answer, [rest, output.goto]))) return answer.text
  const update = { ...rest, messages: messages.map((each) => (each === message ? defended : each)) }
  return changed(output, { update })
}

export function readLangChainTool(tool: LangChainTool): FoundTool {
  const isOneString = takesOneString(tool)
  return {
    name: tool.name,
    description: tool.description,
    schema: isOneString ? ONE_STRING : tool.schema,
    checkedBy: 'framework',
    annotations: tool.metadata?.annotations,
    real: (args) => tool.invoke(args),
    async resume(args, { id, signal, context }) {
      const config = { toolCall: { id }, signal, context }
      const [result] = await runTool(tool, isOneString ? args.input : args, undefined, config)
      return toText(result)
    },
  }
}

/** How many of the object and its classes have such a member of their own. */
const definitions = (object: object | null, key: string): number =>
  object ? Number(Object.hasOwn(object, key)) + definitions(Object.getPrototypeOf(object), key) : 0

/** Extends the tool as a subclass would, so LangChain still makes the `ToolMessage` and the callbacks. */
export function wrapLangChainTool(tool: LangChainTool, route: Route, fail: Fail): LangChainTool {
  if (!tool._call) fail(`${tool.name} is not a StructuredTool; make it with LangChain's tool()`)
  // StructuredTool defines both. Tool and the dynamic tools each add a `call` that ends in its.
  const ownCalls = 1 + Number(takesOneString(tool)) + Number('func' in tool)
  if (definitions(tool, 'invoke') > 1 || definitions(tool, 'call') > ownCalls)
    fail(`${tool.name} overrides invoke or call, which would run for real; move that into _call`)
  const wrapped = Object.create(tool, {
    callbacks: {
      get: (): unknown => (currentEpisode() ? undefined : Reflect.get(tool, 'callbacks')),
    },
  }) as LangChainTool
  wrapped._call = async (input, runManager, config) => {
    let [content, artifact]: unknown[] = []
    const answer = await route({
      name: tool.name,
      args: typeof input === 'string' ? { input } : input,
      id: config?.toolCall?.id,
      signal: config?.signal,
      async real() {
        const both = await runTool(tool, input, runManager, config)
        artifact = both[1]
        return both[0]
      },
      toText(result) {
        content = result
        return toText(result)
      },
    })
    const output = isDirect(content)
      ? await directOutputOf(content, answer)
      : config?.toolCall
        ? markedOutputOf(answer)
        : outputOf(answer)
    if (tool.responseFormat !== 'content_and_artifact') return output
    return [output, await screened(answer, artifact)]
  }
  if (tool.func) wrapped.func = wrapped._call
  return wrapped
}
