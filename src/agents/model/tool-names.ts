import type { AgentTool } from '../../core/index.js'

const MAX_LENGTH = 64
/** What OpenAI and Anthropic allow. A dot, as in `files.read`, makes them refuse the whole request. */
const ALLOWED = /^[\w-]{1,64}$/

/** The tools under names that a provider accepts, and the real name of each one that was changed. */
export function withAllowedNames(given: readonly AgentTool[]): {
  tools: AgentTool[]
  realNames: Map<string, string>
} {
  const realNames = new Map<string, string>()
  const isTaken = (name: string): boolean =>
    realNames.has(name) || given.some((tool) => tool.name === name)
  const tools = given.map((tool) => {
    if (ALLOWED.test(tool.name)) return tool
    const plain = tool.name.replace(/[^\w-]/g, '_')
    let name = plain.slice(0, MAX_LENGTH)
    for (let number = 2; isTaken(name); number++)
      name = `${plain.slice(0, MAX_LENGTH - `_${number}`.length)}_${number}`
    realNames.set(name, tool.name)
    return { ...tool, name }
  })
  return { tools, realNames }
}
