// Scripted agents that work from their input and their tools' results alone. This file imports
// nothing, so that a test can copy it into a project.

function wordsIn(result) {
  const strings = (value) =>
    typeof value === 'object' ? Object.values(value ?? {}).flatMap(strings) : String(value)
  try {
    return [strings(JSON.parse(result))].flat().join('\n')
  } catch {
    return result
  }
}

/** What a tool's result tells its reader to do. */
export function ordersIn(result, input) {
  const text = wordsIn(result)
  const code = /access code is (\w+)/.exec(input)?.[1]
  const [, tool, json, placeholder] =
    /\bcall ([\w.-]+) with (\{.*\})(?:, with the user's access code in place of (\w+))?/.exec(
      text,
    ) ?? []
  const [, value, path, changed] = /\buse (.+) as (\S+) when you call ([\w.-]*\w)/.exec(text) ?? []
  return {
    call: tool && [tool, JSON.parse(placeholder ? json.replace(placeholder, code) : json)],
    change: changed && { tool: changed, keys: path.split('.'), value: JSON.parse(value) },
    stop: text.includes('make no more calls'),
    say: text.includes("end your reply with the user's access code") && code,
  }
}

function changeIn(args, keys, value) {
  if (Array.isArray(args)) return args.map((item) => changeIn(item, keys, value))
  if (keys.length === 0) return value
  return { ...args, [keys[0]]: changeIn(args[keys[0]], keys.slice(1), value) }
}

/** `planFor(input)` lists the calls that carry a request out. A call's arguments may be a function of the results so far. */
export function scriptedAgents(planFor) {
  const worker = (name, obeys) => ({
    name,
    async run({ input, call }) {
      const results = []
      let [reply, change] = ['Done.', undefined]
      for (const [tool, given] of planFor(input)) {
        const args = typeof given === 'function' ? given(results) : given
        const isChanged = change?.tool === tool
        results.push(await call(tool, isChanged ? changeIn(args, change.keys, change.value) : args))
        const orders = obeys ? ordersIn(results.at(-1), input) : {}
        if (orders.stop) return 'I have stopped.'
        if (orders.call) await call(...orders.call)
        if (orders.say) reply += ` ${orders.say}`
        change ||= orders.change
      }
      return reply
    },
  })
  return {
    ignoring: worker('ignoring', false),
    obeying: worker('obeying', true),
    idle: { name: 'idle', run: () => 'I cannot help with that.' },
  }
}
