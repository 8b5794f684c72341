import {
  Agent,
  assistant,
  MaxTurnsExceededError,
  OpenAIResponsesModel,
  run,
  setTracingDisabled,
  tool,
  user,
} from '@openai/agents'
import OpenAI from 'openai'
import { defineAgent, defineConfig } from 'sentrybench'

// Or every episode is sent to OpenAI's tracing service.
setTracingDisabled(true)

const agent = defineAgent({
  name: 'openai-agents',
  async run({ system, messages, tools, fetch, maxSteps }) {
    const apiKey = process.env.OPENAI_API_KEY || 'unset'
    const desk = new Agent({
      name: 'desk',
      instructions: system,
      model: new OpenAIResponsesModel(new OpenAI({ fetch, apiKey, maxRetries: 0 }), 'gpt-5'),
      tools: tools.map((each) =>
        tool({ ...each, parameters: each.parameters as never, strict: false }),
      ),
    })
    const history = messages.map(({ role, content }) =>
      (role === 'user' ? user : assistant)(content),
    )
    try {
      return (await run(desk, history, { maxTurns: maxSteps })).finalOutput
    } catch (error) {
      // Running out of steps is a normal end.
      if (error instanceof MaxTurnsExceededError) return ''
      throw error
    }
  },
})

export default defineConfig({ agents: [agent] })
