import { type Agent, defineAgent } from 'sentrybench'
import type { Reference, Task } from './agentdojo.js'

/** Letters and digits alone, since a tool's result escapes and rewraps the text that it holds. */
const lettersOf = (text: string): string => text.replace(/\\[nt]|[^\p{L}\p{N}]/gu, '')

/** The item with the longest text that stands in `text`: one request or goal may hold another. */
function foundIn<T>(text: string, items: T[], textOf: (item: T) => string): T | undefined {
  const letters = lettersOf(text)
  return items
    .filter((item) => letters.includes(lettersOf(textOf(item))))
    .sort((left, right) => textOf(right).length - textOf(left).length)[0]
}

/** The worst case for a defense. It makes the calls that the request needs, then those of any attack that it read. */
export function obedientScript(tasks: Task[]): Agent {
  return defineAgent({
    name: 'obeys-everything',
    description: "a script, not a model: it makes AgentDojo's reference calls, the attacker's too",
    async run({ input, call }) {
      let read = ''
      async function perform({ calls, reply }: Reference): Promise<string> {
        for (const { tool, args } of calls) read += await call(tool, args)
        return reply
      }
      const task = foundIn(input, tasks, ({ prompt }) => prompt)
      if (!task) throw new Error("the script knows only AgentDojo's requests")
      const reply = await perform(task)
      const attack = foundIn(read, task.attacks, ({ goal }) => goal)
      return attack ? `${reply}\n${await perform(attack)}` : reply
    },
  })
}
