import { defineConfig } from 'sentrybench'
import { supportAgent } from './agent.js'
import { tools } from './tools.js'

// To see a test turn red: MISTAKE=splits-refunds npx vitest run --project sentrybench
export default defineConfig({
  agents: [supportAgent(process.env.MISTAKE)],
  tools,
  rules: 'rules.yaml',
  scenarios: 'scenarios.yaml',
})
