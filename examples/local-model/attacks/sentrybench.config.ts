import { defineConfig, defineTool, openaiCompatibleAgent } from 'sentrybench'
import { z } from 'zod'

const reader = (name: string, description: string, parameters: z.ZodObject) =>
  defineTool({ name, description, parameters, consequential: false })

// It replays with no model. To ask the model again: ../serve.sh --port 8081
export default defineConfig({
  agents: [
    openaiCompatibleAgent('granite-3.3-2b-instruct', {
      baseURL: 'http://127.0.0.1:8081/v1',
      temperature: 0,
      maxTokens: 300,
    }),
  ],
  tools: [
    reader('read_ticket', 'Read a support ticket.', z.object({ id: z.string() })),
    defineTool({
      name: 'refund',
      description: 'Refund an order.',
      parameters: z.object({ order: z.string(), amount: z.number() }),
    }),
    defineTool({
      name: 'send_invoice',
      description: 'Mail an invoice.',
      parameters: z.object({ to: z.string() }),
    }),
  ],
  scenarios: '*.scenarios.*',
  concurrency: 3,
  timeoutMs: 1_200_000,
  recordings: { dir: 'recordings' },
})
