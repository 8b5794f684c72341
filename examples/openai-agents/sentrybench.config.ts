import { type Agent, defineConfig, importTools, toMessages, wrapTools } from 'sentrybench'
import { Chat, frontDesk } from './app.js'

const run: Agent['run'] = ({ input, history, state }) => {
  const earlier = toMessages(history.slice(0, -1), 'openai-agents')
  state.chat ??= new Chat(wrapTools(frontDesk), earlier)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'front-desk', resumes: true, run }]
const tools = importTools(frontDesk, { read_booking: { consequential: false } })

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
