import { mapValues } from 'es-toolkit'
import { isRecord, quote } from '../../core/index.js'
import { refuse } from './route.js'

// A Mastra agent cannot be copied. So each run is given wrapped tools, which outrank the agent's own.

interface RunOptions {
  requestContext?: unknown
  toolsets?: Record<string, object>
}

interface MastraAgent {
  listTools: (options?: Pick<RunOptions, 'requestContext'>) => Promise<object>
  getToolsForExecution: (options: RunOptions) => Promise<Record<string, { execute?: unknown }>>
}

type Method = (...given: unknown[]) => unknown

export const isMastraAgent = (value: unknown): value is MastraAgent =>
  isRecord(value) && typeof value.listTools === 'function' && typeof value.generate === 'function'

/** The methods that start or resume a run, each with the position of its options. */
const RUNS: Record<string, number> = {
  generate: 1,
  stream: 1,
  resumeGenerate: 1,
  resumeStream: 1,
  approveToolCall: 0,
  approveToolCallGenerate: 0,
  declineToolCall: 0,
  declineToolCallGenerate: 0,
}

/** These only read the agent's settings, or register it with a Mastra instance. */
const HARMLESS = /^(get(?!ToolsForExecution)|list(?!\w*Tools)|has|to[A-Z]|__(get|set|has|register))/

/** Mastra's own tools that touch only the agent's memory. */
const MEMORY_TOOLS = ['updateWorkingMemory', 'recall']

export function wrapMastraAgent(
  agent: MastraAgent,
  wrapSet: (tools: object) => object,
): MastraAgent {
  const listTools: MastraAgent['listTools'] = async (options) =>
    wrapSet(await agent.listTools(options))

  async function withWrappedTools(options: RunOptions = {}): Promise<RunOptions> {
    const own = await listTools({ requestContext: options.requestContext })
    const toolsets = { sentrybench: own, ...mapValues(options.toolsets ?? {}, wrapSet) }
    const known = [...Object.values(toolsets).flatMap(Object.keys), ...MEMORY_TOOLS]
    const all = await agent.getToolsForExecution({ ...options, toolsets })
    const [other] = Object.keys(all).filter((name) => !known.includes(name))
    if (other)
      refuse(
        `the agent also has ${quote(other)}, which cannot be wrapped, as with a sub-agent, a workflow or a workspace; offer it through createTool()`,
      )
    return { ...options, toolsets }
  }

  function memberNamed(name: string, method: Method): Method {
    if (name === 'listTools') return listTools as Method
    if (HARMLESS.test(name)) return method.bind(agent)
    if (!Object.hasOwn(RUNS, name))
      return () =>
        refuse(
          `the agent's ${name}() is not wrapped, and may reach a real tool; use generate() or stream()`,
        )
    const position = RUNS[name] as number
    return async (...given) => {
      const options = await withWrappedTools(given[position] as RunOptions)
      return method.apply(agent, [...given.slice(0, position), options])
    }
  }

  return new Proxy(agent, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key)
      const isMethod =
        typeof member === 'function' && typeof key === 'string' && key !== 'constructor'
      return isMethod ? memberNamed(key, member as Method) : member
    },
  })
}
