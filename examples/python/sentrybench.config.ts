import { commandAgent, defineConfig } from 'sentrybench'

export default defineConfig({
  agents: [commandAgent({ name: 'python', command: ['python3', 'agent.py'] })],
  // Each turn starts a Python process.
  concurrency: 4,
})
