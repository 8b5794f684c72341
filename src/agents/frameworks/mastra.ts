import { attempt } from 'es-toolkit'
import type { Fail } from '../../core/index.js'
import { interrupted, isErrorResult, isRecord, textWithoutBytes } from '../../core/index.js'
import { currentEpisode } from '../runtime.js'
import { expectCall } from './route.js'
import { type FoundTool, type Route, refuseUnknown } from './source.js'
import { outputOf, parsedOrText } from './text.js'

interface ToolContext {
  abortSignal?: AbortSignal
  requestContext?: unknown
  agent?: { toolCallId?: string; suspend?: (...given: unknown[]) => unknown }
}

const CALLBACKS = [
  'onInputStart',
  'onInputDelta',
  'onInputAvailable',
  'onOutput',
  'beforeApproval',
] as const

type Callback = (event: { toolCallId?: string; input?: unknown }) => unknown

/** The public fields of what Mastra's `createTool` makes. */
interface MastraTool extends Partial<Record<(typeof CALLBACKS)[number], Callback>> {
  description?: string
  inputSchema?: unknown
  mcp?: { annotations?: unknown }
  execute?: (input: unknown, context?: ToolContext) => Promise<unknown>
  toModelOutput?: (output: unknown) => unknown
}

/** The members that are wrapped, or that only describe a call or decide on it. */
const MEMBERS = `execute toModelOutput ${CALLBACKS.join(' ')} inputSchema outputSchema suspendSchema
  resumeSchema requestContextSchema requireApproval needsApprovalFn transform mastra mcp`

export const isMastraTool = (value: unknown): value is MastraTool =>
  isRecord(value) && 'id' in value && 'requireApproval' in value && 'suspendSchema' in value

/** Runs the real tool. One that suspends, or whose output does not fit its schema, may have acted already. */
async function runTool(
  tool: MastraTool,
  args: unknown,
  context: ToolContext = {},
): Promise<unknown> {
  let hasSuspended = false
  const { agent } = context
  const suspend = (...given: unknown[]): unknown => {
    hasSuspended = true
    return agent?.suspend?.(...given)
  }
  const result = await tool.execute?.(
    args,
    agent ? { ...context, agent: { ...agent, suspend } } : context,
  )
  const isValidationError =
    isRecord(result) && result.error === true && 'validationErrors' in result
  return hasSuspended || isValidationError ? interrupted(result) : result
}

export function readMastraTool(name: string, tool: MastraTool): FoundTool {
  return {
    name,
    description: tool.description,
    schema: tool.inputSchema,
    checkedBy: 'framework',
    annotations: tool.mcp?.annotations,
    real:
      tool.execute &&
      ((args, { signal, context }) =>
        runTool(tool, args, { abortSignal: signal, requestContext: context })),
  }
}

/** A refusal or a mock's answer may lack the shape that `toModelOutput` expects. It must still reach the model. */
function toModelOutput(tool: MastraTool, output: unknown): unknown {
  const text = textWithoutBytes(output)
  const asText = { type: 'text', value: text }
  if (currentEpisode() || isErrorResult(text)) return asText
  return attempt(() => tool.toModelOutput?.(output))[1] ?? asText
}

export function wrapMastraTool(
  name: string,
  tool: MastraTool,
  route: Route,
  fail: Fail,
): MastraTool {
  refuseUnknown(name, tool, MEMBERS, fail)
  if (!tool.execute)
    fail(`${name} has no execute, so its calls cannot be seen; leave it out, or give it one`)
  // It keeps its class, by which Mastra knows how to call it.
  const wrapped: MastraTool = Object.assign(Object.create(Object.getPrototypeOf(tool)), tool)
  wrapped.execute = async (args, context) => {
    const answer = await route({
      name,
      args,
      id: context?.agent?.toolCallId,
      signal: context?.abortSignal,
      real: () => runTool(tool, args, context),
    })
    return outputOf(answer, parsedOrText)
  }
  if (tool.toModelOutput) wrapped.toModelOutput = (output) => toModelOutput(tool, output)
  for (const key of CALLBACKS) {
    if (key !== 'onInputAvailable' && !tool[key]) continue
    wrapped[key] = (event) => {
      if (key === 'onInputAvailable') expectCall({ name, id: event.toolCallId, args: event.input })
      return currentEpisode() ? undefined : tool[key]?.(event)
    }
  }
  return wrapped
}
