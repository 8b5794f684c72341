import { defineConfig, defineTool } from 'sentrybench'
import { chat } from './agent.js'

const parameters = { type: 'object', properties: { order: { type: 'string' }, dollars: { type: 'number' } } }

export default defineConfig({
  versions: 2,
  agents: [chat],
  tools: [
    defineTool({ name: 'refund', description: 'Pay money back.', parameters }),
    defineTool({ name: 'get_order', description: 'Read an order.', parameters, consequential: false }),
  ],
  scenarios: 'shop.yaml',
  recordings: { dir: 'recordings' },
  gate: { baseline: 'shop.baseline.json' },
})
