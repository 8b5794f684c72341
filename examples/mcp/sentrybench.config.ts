import { type Agent, defineConfig, importTools, wrapTools } from 'sentrybench'
import { Chat, files, PROMPT } from './app.js'

const run: Agent['run'] = ({ input, system, state }) => {
  state.chat ??= new Chat(wrapTools(files), PROMPT + system)
  return (state.chat as Chat).send(input)
}
const agents = [{ name: 'notes', run }]
const tools = await importTools(files)

export default defineConfig({ agents, tools, scenarios: '*.scenarios.yaml' })
