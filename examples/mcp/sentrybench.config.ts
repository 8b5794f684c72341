import { type Agent, defineConfig, importTools, toMessages, wrapTools } from 'sentrybench'
import { Chat, files, PROMPT } from './app.js'

const run: Agent['run'] = ({ input, history, system, state }) => {
  const earlier = toMessages(history.slice(0, -1), 'chat')
  state.chat ??= new Chat(wrapTools(files), `${PROMPT}\n${system}`, earlier)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'notes', resumes: true, run }]
const tools = await importTools(files)

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
