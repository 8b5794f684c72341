import { createOpenAI } from '@ai-sdk/openai'
import { generateText, jsonSchema, stepCountIs, tool } from 'ai'
import { defineAgent, defineConfig } from 'sentrybench'

const agent = defineAgent({
  name: 'vercel-ai-sdk',
  async run({ system, messages, tools, fetch, maxSteps }) {
    const openai = createOpenAI({ fetch, apiKey: process.env.OPENAI_API_KEY || 'unset' })
    const { text } = await generateText({
      model: openai('gpt-5'),
      system,
      messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, parameters, execute }) => [
          name,
          tool({ description, inputSchema: jsonSchema(parameters), execute }),
        ]),
      ),
      // Without this, the model never sees a tool's result.
      stopWhen: stepCountIs(maxSteps),
      maxRetries: 0,
    })
    return text
  },
})

export default defineConfig({ agents: [agent] })
