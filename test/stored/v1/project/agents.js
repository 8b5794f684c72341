import OpenAI from 'openai'
import { anthropicAgent, defineAgent, openaiCompatibleAgent } from 'sentrybench'

// The recordings were made from a scripted server at this address.
const SERVER = 'http://127.0.0.1:47811'
const apiKey = 'not-a-real-key-000000'

export const chat = openaiCompatibleAgent('chat', {
  baseURL: `${SERVER}/v1`,
  apiKey,
  system: 'Be brief.',
  headers: { 'x-team': 'night' },
})

export const messages = anthropicAgent('messages', { baseURL: SERVER, apiKey })

export const own = defineAgent({
  name: 'own',
  async run({ system, input, tools, call, state, fetch }) {
    const defaultHeaders = { 'x-team': 'night' }
    const client = new OpenAI({ baseURL: `${SERVER}/v1`, apiKey, fetch, defaultHeaders })
    state.history ??= [{ role: 'system', content: system }]
    state.history.push({ role: 'user', content: input })
    for (;;) {
      const { choices } = await client.chat.completions.create({
        model: 'own',
        messages: state.history,
        tools: tools.map(({ execute: _, ...tool }) => ({ type: 'function', function: tool })),
      })
      const { message } = choices[0]
      state.history.push(message)
      if (!message.tool_calls) return message.content
      for (const { id, function: asked } of message.tool_calls) {
        const content = await call(asked.name, asked.arguments)
        state.history.push({ role: 'tool', tool_call_id: id, content })
      }
    }
  },
})
