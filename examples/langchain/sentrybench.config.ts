import { ChatOpenAI } from '@langchain/openai'
import { createAgent, modelCallLimitMiddleware, tool } from 'langchain'
import { defineAgent, defineConfig } from 'sentrybench'

const agent = defineAgent({
  name: 'langchain',
  async run({ system, messages, tools, fetch, maxSteps }) {
    const desk = createAgent({
      model: new ChatOpenAI({
        model: 'gpt-5',
        apiKey: process.env.OPENAI_API_KEY || 'unset',
        configuration: { fetch },
        maxRetries: 0,
      }),
      systemPrompt: system,
      tools: tools.map(({ name, description, parameters, execute }) =>
        tool(execute, { name, description, schema: parameters }),
      ),
      middleware: [modelCallLimitMiddleware({ runLimit: maxSteps, exitBehavior: 'end' })],
    })
    // Each model call takes several of the graph's steps.
    const result = await desk.invoke(
      { messages: messages.map((each) => ({ ...each })) },
      { recursionLimit: maxSteps * 10 },
    )
    return result.messages.at(-1)?.text
  },
})

export default defineConfig({ agents: [agent] })
