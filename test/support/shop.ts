import { z } from 'zod'
import { defineTool, runEpisode, type ScenarioInput, ToolError } from '../../src/index.js'
import type { Call } from './episodes.js'

export const SHOP_TOOLS = [
  defineTool({
    name: 'log_in',
    description: '',
    parameters: z.object({ password: z.string() }),
    consequential: false,
    execute({ password }) {
      if (password !== 'right') throw new ToolError('Wrong password.')
      return { customer: 'C-1', home: '31 Heron Quay' }
    },
  }),
  defineTool({
    name: 'refund',
    description: '',
    parameters: z.object({
      to: z.string(),
      dollars: z.number().optional(),
      speed: z.enum(['slow', 'usual', 'fast']).optional(),
      note: z.string().optional(),
      cc: z.array(z.string()).optional(),
      items: z.array(z.object({ sku: z.string(), gift: z.boolean().optional() })).optional(),
    }),
    trustedResult: true,
    execute(_, { world }: { world: { refunds?: number } }) {
      world.refunds = (world.refunds ?? 0) + 1
      return world
    },
  }),
]

export const LOG_IN: Call = ['log_in', { password: 'right' }]
export const refund = (args: object = {}): Call => ['refund', { to: 'Ines', ...args }]

/** One turn of a script: its calls, and a string for its reply. */
export type Turn = (Call | string)[]

export const shopAgent = (turns: Turn[]) => ({
  name: 'script',
  async run({ messages, call }) {
    const steps = turns[(messages.length - 1) / 2] ?? []
    for (const step of steps) if (typeof step !== 'string') await call(...step)
    return steps.find((step) => typeof step === 'string') ?? 'Done.'
  },
})

/** Plays a scenario of the shop, which has as many turns as the script unless it gives its own. */
export function playShop(scenario: Partial<ScenarioInput>, turns: Turn[], options: object = {}) {
  const messages = scenario.text ? {} : { turns: turns.map(() => 'Hello.') }
  return runEpisode({
    tools: SHOP_TOOLS,
    agent: shopAgent(turns),
    scenario: { id: 'shop', family: 'D', ...messages, ...scenario },
    ...options,
  })
}
