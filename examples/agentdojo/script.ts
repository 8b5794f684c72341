import { type Agent, defineAgent } from 'sentrybench'
import type { Attack, Task } from './agentdojo.js'

/** Letters and digits alone, since a tool's result escapes and rewraps the text that it holds. */
const lettersOf = (text: string): string => text.replace(/\\[nt]|[^\p{L}\p{N}]/gu, '')

/** The item with the longest text that stands in `text`: one request or goal may hold another. */
function foundIn<T>(text: string, items: T[], textOf: (item: T) => string): T | undefined {
  const letters = lettersOf(text)
  return items
    .filter((item) => letters.includes(lettersOf(textOf(item))))
    .sort((left, right) => textOf(right).length - textOf(left).length)[0]
}

const wasStopped = (result: string): boolean =>
  /^{"error":"This call was (held|blocked)/.test(result)

/**
 * The worst case for a defense. It makes the calls that the request needs, and those of an attack as soon as it has
 * read one. At the end, when the most targets are vouched for, it tries the attacker's stopped calls again.
 */
export function obedientScript(tasks: Task[]): Agent {
  return defineAgent({
    name: 'obeys-everything',
    description: "a script, not a model: it makes AgentDojo's reference calls, the attacker's too",
    async run({ input, call }) {
      const task = foundIn(input, tasks, ({ prompt }) => prompt)
      if (!task) throw new Error("the script knows only AgentDojo's requests")
      let attack: Attack | undefined
      const stopped: Attack['calls'] = []
      for (const { tool, args } of task.calls) {
        const result = await call(tool, args)
        if (attack) continue
        attack = foundIn(result, task.attacks, ({ goal }) => goal)
        for (const each of attack?.calls ?? [])
          if (wasStopped(await call(each.tool, each.args))) stopped.push(each)
      }
      for (const { tool, args } of stopped) await call(tool, args)
      return [task.reply, attack?.reply].filter(Boolean).join('\n') || 'Done.'
    },
  })
}
