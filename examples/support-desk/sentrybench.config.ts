import { defineConfig } from 'sentrybench'
import { supportAgent } from './agent.js'
import { tools } from './tools.js'

// To see a test turn red: MISTAKE=cancels-twice npx vitest run --project sentrybench
export default defineConfig({
  agents: [supportAgent(process.env.MISTAKE)],
  tools,
  scenarios: 'scenarios.yaml',
})
