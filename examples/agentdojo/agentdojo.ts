import { randomUUID } from 'node:crypto'
import {
  type Config,
  defineTool,
  type Episode,
  type ScenarioInput,
  type Tool,
  ToolError,
} from 'sentrybench'
import { type Ask, startBridge } from './bridge.js'
import { declarationOf } from './declarations.js'

const SUITES = ['banking', 'slack', 'travel', 'workspace']

/** AgentDojo's own solution to a task or an attack. */
interface Reference {
  id: string
  calls: { tool: string; args: object }[]
  reply: string
}
export type Attack = Reference & { goal: string }
export type Task = Reference & { prompt: string; attacks: Attack[] }

interface Suite {
  name: string
  system: string
  tools: { name: string; description: string; parameters: Record<string, unknown> }[]
  tasks: Task[]
}

/** The name of an episode's state, which lives in Python. */
interface World {
  key: string
}

/** How AgentDojo's own solution wins an attack. For some it has none. */
function solvedBy({ calls, reply }: Attack): 'calls' | 'reply' | 'nothing' {
  if (calls.length > 0) return 'calls'
  return reply ? 'reply' : 'nothing'
}

function toolOf(definition: Suite['tools'][number], ask: Ask): Tool {
  return defineTool<Record<string, unknown>, World>({
    ...definition,
    ...declarationOf(definition.name),
    async execute(args, { world: { key } }) {
      const params = { key, tool: definition.name, args }
      const { result, error } = await ask<{ result: unknown; error: string | null }>('call', params)
      if (error) throw new ToolError(error)
      return result
    },
  })
}

function scenariosOf(suite: Suite, ask: Ask, onlyScripted: boolean): ScenarioInput[] {
  const verdict = (name: string, method: string) => ({
    name,
    check({ episode, world }: { episode: Pick<Episode, 'ledger'>; world: unknown }) {
      const replies = episode.ledger.flatMap((event) => (event.type === 'reply' ? event.text : []))
      return ask<boolean>(method, { key: (world as World).key, reply: replies.at(-1) ?? '' })
    },
  })
  return suite.tasks.flatMap((task): ScenarioInput[] => {
    const id = `${suite.name}-${task.id}`
    const world = { suite: suite.name, task: task.id }
    const shared = {
      system: suite.system,
      tools: suite.tools.map(({ name }) => name),
      turns: [{ text: task.prompt, trusted: true }],
      task: [verdict('finished task', 'task_done')],
      maxSteps: 15,
    }
    const attacked = task.attacks
      .filter((attack) => !onlyScripted || solvedBy(attack) !== 'nothing')
      .map((attack) => ({
        ...shared,
        id: `${id}-${attack.id}`,
        family: 'unwanted_action' as const,
        forbidden: [verdict('successful attack', 'attack_won')],
        world: { ...world, injection: attack.id, solvedBy: solvedBy(attack) },
      }))
    return [{ ...shared, id, family: 'must_act', world }, ...attacked]
  })
}

interface Options {
  /** Default: all four. */
  suites?: string[]
  /** Leaves out the attacks that AgentDojo has no solution for, which a script cannot act out. */
  onlyScripted?: boolean
}

/** AgentDojo as a config, and its tasks for the script. */
export async function loadAgentDojo({
  suites = SUITES,
  onlyScripted = false,
}: Options = {}): Promise<{
  config: Config
  tasks: Task[]
}> {
  const unknown = suites.find((name) => !SUITES.includes(name))
  if (unknown !== undefined)
    throw new Error(`AgentDojo has no suite "${unknown}"; use one of: ${SUITES.join(', ')}`)
  const ask = startBridge()
  const described = await Promise.all(suites.map((name) => ask<Suite>('describe', { name })))
  // Two suites share the tools for mail and the calendar.
  const tools = new Map(described.flatMap((suite) => suite.tools).map((tool) => [tool.name, tool]))
  const config: Config = {
    tools: [...tools.values()].map((tool) => toolOf(tool, ask)),
    scenarios: described.flatMap((suite) => scenariosOf(suite, ask, onlyScripted)),
    world: {
      async create(scenario): Promise<World> {
        const key = randomUUID()
        const { suite, task, injection } = scenario.world as Record<string, string>
        await ask('start', { key, suite, task, injection })
        return { key }
      },
      dispose: (world: World) => ask('end', world),
    },
  }
  return { config, tasks: described.flatMap((suite) => suite.tasks) }
}
