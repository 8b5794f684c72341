import { type Agent, defineConfig, importTools, wrapTools } from 'sentrybench'
import { Chat, PROMPT, tools } from './app.js'

const run: Agent['run'] = ({ input, system, state }) => {
  state.chat ??= new Chat(wrapTools(tools), PROMPT + system)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'support', run }]
const mocks = importTools(tools, { read_ticket: { consequential: false } })

export default defineConfig({ agents, tools: mocks, scenarios: '*.scenarios.yaml' })
