import { type Agent, defineConfig, importTools, toMessages, wrapTools } from 'sentrybench'
import { Chat, desk } from './app.js'

const run: Agent['run'] = ({ input, history, system, state }) => {
  const earlier = toMessages(history.slice(0, -1), 'mastra')
  state.chat ??= new Chat(wrapTools(desk), system, earlier)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'desk', resumes: true, run }]
const tools = await importTools(desk, { read_loan: { consequential: false } })

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
