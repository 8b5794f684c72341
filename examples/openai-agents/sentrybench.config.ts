import { type Agent, defineConfig, importTools, wrapTools } from 'sentrybench'
import { Chat, frontDesk } from './app.js'

const run: Agent['run'] = ({ input, state }) => {
  state.chat ??= new Chat(wrapTools(frontDesk))
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'front-desk', run }]
const tools = importTools(frontDesk, { read_booking: { consequential: false } })

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
