import { commandAgent, defineConfig } from 'sentrybench'

const python = commandAgent({
  name: 'python',
  command: ['python3', 'turn.py'],
  models: { OPENAI_BASE_URL: process.env.OPENAI_BASE_URL || 'https://api.openai.com/v1' },
})

// Each turn starts a Python process, so few run at once.
export default defineConfig({ agents: [python], concurrency: 4 })
