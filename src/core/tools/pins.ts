import { mapValues, pickBy } from 'es-toolkit'
import type { Args, Tool } from '../tool.js'
import type { Scalar } from '../util/leaves.js'
import { scalarsIn, walk } from '../util/leaves.js'
import { isRecord } from '../util/validate.js'
import { isIdName, isProseName } from './argument-names.js'
import { type ArgumentInfo, argumentsOf } from './arguments.js'
import { fieldsAt, pathAfter } from './paths.js'
import { readResult } from './read-result.js'

// What makes two calls the same call, and which lookups a write may have changed.

type Declared = Pick<Tool, 'parameters' | 'targets'>

/** A longer text is the agent's own prose, which it would word otherwise next time. */
export const MAX_PINNED_WORDS = 12

function isProse(tool: Declared, path: string, value: unknown, argument: ArgumentInfo): boolean {
  const isTarget = tool.targets?.some((target) => pathAfter(target, path) !== undefined)
  if (argument.choices || isTarget) return false
  if (typeof value === 'string')
    return isProseName(path) || value.split(/\s+/).length > MAX_PINNED_WORDS
  return value === null && isProseName(path) && argument.types.includes('string')
}

/**
 * The arguments that the tool's schema has, with `null` for each that was left out.
 * Free text is left out too, unless `keepsProse`.
 */
export function pinnedArguments(tool: Declared, args: unknown, keepsProse = false): Args {
  function pin(value: unknown, argument: ArgumentInfo, path: string): unknown {
    if (Array.isArray(value)) return value.map((item) => pin(item, argument, path))
    if (!isRecord(value)) return value
    const declared = Object.fromEntries(argument.fields.map((name) => [name, value[name] ?? null]))
    const fields: Args = argument.isOpen ? { ...value, ...declared } : declared
    const pathTo = (name: string): string => (path ? `${path}.${name}` : name)
    const kept = pickBy(
      fields,
      (field, name) => keepsProse || !isProse(tool, pathTo(name), field, argument.field(name)),
    )
    return mapValues(kept, (field, name) => pin(field, argument.field(name), pathTo(name)))
  }
  return pin(isRecord(args) ? args : {}, argumentsOf(tool), '') as Args
}

/** The argument that says what a call acts on: its first target, or else its first id, or else its first text. */
export function subjectOf(
  tool: Declared,
  args: unknown,
): { path: string; value: Scalar } | undefined {
  const pinned = pinnedArguments(tool, args)
  const names = Object.keys(pinned)
  const texts = names.filter((name) => typeof pinned[name] === 'string')
  for (const path of [...(tool.targets ?? []), ...names.filter(isIdName), ...texts]) {
    const [value] = scalarsIn(fieldsAt(pinned, path))
    if (value !== undefined) return { path, value }
  }
  return undefined
}

/** Whether a result holds a record of the subject, as a list of orders does. A bare id or a foreign key is none. */
function holdsRecordOf(result: string, subject: Scalar): boolean {
  if (!result.includes(String(subject))) return false
  let isHeld = false
  walk(readResult(result), (part, keys) => {
    const isFieldOfItem = keys.length > 1 && typeof keys.at(-1) === 'string'
    if (keys.at(-1) === subject || (isFieldOfItem && part === subject)) isHeld = true
  })
  return isHeld
}

/** Whether a write on this subject may have changed a lookup's answer. With no subject, any write may. */
export function mayHaveChanged(
  subject: Scalar | undefined,
  lookup: { args: unknown; result: string },
): boolean {
  const asked = scalarsIn(lookup.args)
  if (subject === undefined || asked.length === 0) return true
  return asked.includes(subject) || holdsRecordOf(lookup.result, subject)
}
