import type { Fail } from '../util/errors.js'
import { isRecord } from '../util/validate.js'
import type { FoundTool, Route } from './source.js'
import { outputOf } from './text.js'

interface CallConfig {
  toolCall?: { id?: string }
  signal?: AbortSignal
}

/** What LangChain documents of a `StructuredTool`. */
interface LangChainTool {
  name: string
  description?: string
  schema: unknown
  metadata?: { annotations?: unknown }
  responseFormat?: string
  invoke: (input: unknown) => Promise<unknown>
  /** The abstract method that each subclass implements. Every way to call a tool ends in it. */
  _call?: (input: unknown, runManager: unknown, config?: CallConfig) => unknown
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

export function readLangChainTool(tool: LangChainTool): FoundTool {
  return {
    name: tool.name,
    description: tool.description,
    schema: takesOneString(tool) ? ONE_STRING : tool.schema,
    getsParsed: true,
    annotations: tool.metadata?.annotations,
    real: (args) => tool.invoke(args),
  }
}

/** Extends the tool as a subclass would, so LangChain still makes the `ToolMessage` and the callbacks. */
export function wrapLangChainTool(tool: LangChainTool, route: Route, fail: Fail): LangChainTool {
  if (!tool._call) fail(`${tool.name} is not a StructuredTool; make it with LangChain's tool()`)
  const hasArtifact = tool.responseFormat === 'content_and_artifact'
  const wrapped = Object.create(tool) as LangChainTool
  wrapped._call = async (input, runManager, config) => {
    let artifact: unknown
    const answer = await route({
      name: tool.name,
      args: typeof input === 'string' ? { input } : input,
      id: config?.toolCall?.id,
      signal: config?.signal,
      async real() {
        const result = await tool._call?.(input, runManager, config)
        if (!hasArtifact) return result
        // The model never reads the artifact, so the defense does not either.
        artifact = (result as unknown[])[1]
        return (result as unknown[])[0]
      },
    })
    const content = outputOf(answer)
    return hasArtifact ? [content, artifact] : content
  }
  return wrapped
}
