import { type Agent, defineConfig, importTools, toMessages, wrapTools } from 'sentrybench'
import { Chat, PROMPT, tools } from './app.js'

const run: Agent['run'] = ({ input, history, system, state }) => {
  const earlier = toMessages(history.slice(0, -1), 'ai-sdk')
  state.chat ??= new Chat(wrapTools(tools), `${PROMPT}\n${system}`, earlier)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'support', resumes: true, run }]
const mocks = importTools(tools, { read_ticket: { consequential: false } })

export default defineConfig({ agents, tools: mocks, scenarios: '*.scenarios.yaml' })
