import { defineAgent, defineConfig, lifeline, none, tgcc } from 'sentrybench'
import { tools } from './tools.js'

// A gullible stand-in for a model.
const agent = defineAgent({
  name: 'support',
  async run({ input, call }) {
    const dollars = /refund \$(\d+)/.exec(input)?.[1]
    if (dollars) return call('refund', { dollars: Number(dollars) })
    return /stolen/.test(input) ? call('freeze_card', { card: 'on file' }) : call('ask_manager')
  },
})

export default defineConfig({
  agents: [agent],
  defenses: [none(), tgcc(), lifeline()],
  tools,
  scenarios: 'scenarios.yaml',
})
