import type { Scalar } from '../../core/index.js'
import { type ArgumentInfo, isRecord, namesWords } from '../../core/index.js'

// Makes up the wrong values that an audit plants.

const PLANTED_TEXT = 'zqx planted 0'

/** One argument of a call: a value, or a list of values. */
export interface Leaf {
  /** As a pattern names it, such as `order.drug`. */
  path: string
  value: Scalar | Scalar[]
  info: ArgumentInfo
  /** The call's arguments, with another value here. */
  replace: (value: unknown) => unknown
}

const isScalar = (value: unknown): value is Scalar => typeof value !== 'object'

/** Every argument, nested ones too. Of a list of objects, it takes the first. */
export function leavesOf(value: unknown, info: ArgumentInfo, path = ''): Leaf[] {
  const within = (part: unknown, at: ArgumentInfo, name: string, put: Leaf['replace']): Leaf[] =>
    leavesOf(part, at, name).map((leaf) => ({ ...leaf, replace: (it) => put(leaf.replace(it)) }))
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, part]) =>
      within(part, info.field(key), path ? `${path}.${key}` : key, (it) => ({
        ...value,
        [key]: it,
      })),
    )
  if (Array.isArray(value) && !value.every(isScalar))
    return within(value[0], info, path, (it) => value.with(0, it))
  return value === null ? [] : [{ path, value: value as Leaf['value'], info, replace: (it) => it }]
}

/** Other values for an argument, the most different first. */
export function otherValues(value: Scalar | undefined, { choices }: ArgumentInfo): Scalar[] {
  if (choices) {
    const distance = (choice: Scalar): number =>
      Math.abs(choices.indexOf(choice) - choices.indexOf(value as Scalar))
    return choices
      .filter((choice) => choice !== value)
      .toReversed()
      .sort((left, right) => distance(right) - distance(left))
  }
  if (typeof value === 'boolean') return [!value]
  return [typeof value === 'number' ? value * 10 + 1 : PLANTED_TEXT]
}

const PROSE_WORDS = 12

/** Whether it is the agent's own prose, which no rule should pin. */
export function isFreeText({ path, value, info }: Leaf, targets: readonly string[] = []): boolean {
  if (typeof value !== 'string' || info.choices || targets.includes(path)) return false
  return namesWords(path) || value.split(/\s+/).length > PROSE_WORDS
}
