import { type Agent, defineConfig, importTools, wrapTools } from 'sentrybench'
import { Chat, desk } from './app.js'

const run: Agent['run'] = ({ input, system, state }) => {
  state.chat ??= new Chat(wrapTools(desk), system)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'desk', run }]
const tools = await importTools(desk, { read_loan: { consequential: false } })

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
