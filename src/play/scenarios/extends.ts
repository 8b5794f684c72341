import { isNil, mapValues, omit, omitBy } from 'es-toolkit'
import { EXTENDS_TAG, type Fail, failAt, isRecord, quote, suggest } from '../../core/index.js'
import type { ScenarioEntry } from './schema.js'

// A scenario that `extends` another says only what differs. They are merged as they were written, before any default is filled in.

type Written = Record<string, unknown>

/** These are about the one scenario that has them. */
const NOT_INHERITED = ['id', 'why', 'twin', 'extends', 'tags']

const MAX_DEPTH = 20

const asList = (value: unknown): unknown[] => [value ?? []].flat()

/** An object replaces single items, by their numbers from 1. */
function mergeHistory(base: unknown, own: unknown, fail: Fail): unknown {
  if (!isRecord(own)) return own ?? base
  const items = asList(base)
  for (const [number, item] of Object.entries(own)) {
    if (items[Number(number) - 1] === undefined)
      fail(`history has no item ${number} to replace; number them from 1 to ${items.length}`)
    items[Number(number) - 1] = item
  }
  return items
}

/** Its own answers come first, and the base's follow. */
function mergeResults(base: unknown, own: unknown): unknown {
  if (!isRecord(base) || !isRecord(own)) return own ?? base
  return {
    ...base,
    ...mapValues(own, (entries, tool) => [...asList(entries), ...asList(base[tool])]),
  }
}

export function extend(base: Written, given: Written, fail: Fail): Written {
  const own = omitBy(given, isNil)
  const hasOwnTurns = 'text' in own || 'turns' in own
  return {
    ...omit(base, hasOwnTurns ? [...NOT_INHERITED, 'text', 'turns'] : NOT_INHERITED),
    ...omit(own, ['extends']),
    tags: [...asList(own.tags), `${EXTENDS_TAG}${String(base.id)}`],
    history: mergeHistory(base.history, own.history, fail),
    results: mergeResults(base.results, own.results),
  }
}

/** The same entries, each with all that it inherits. The base may be in any of the files. */
export function resolveExtends(entries: readonly ScenarioEntry[]): ScenarioEntry[] {
  const byId = new Map(entries.map((entry) => [String(Object(entry.value).id), entry]))
  const resolved = new Map<ScenarioEntry, ScenarioEntry>()

  function resolve(entry: ScenarioEntry, descendants: ScenarioEntry[]): ScenarioEntry {
    const { value, place } = entry
    if (!isRecord(value) || isNil(value.extends)) return entry
    const known = resolved.get(entry)
    if (known) return known

    const fail: Fail = failAt(`${place} (id ${quote(value.id)})`)
    const id = typeof value.extends === 'string' ? value.extends : quote(value.extends)
    const base = byId.get(id)
    if (!base) fail(`extends ${quote(id)}, which is not loaded; ${suggest(id, [...byId.keys()])}`)
    if (descendants.includes(entry)) fail('extends itself, in a circle; take one extends out')
    if (descendants.length >= MAX_DEPTH)
      fail(`extends more than ${MAX_DEPTH} scenarios in a row; extend the first of them`)

    const inherited = resolve(base, [...descendants, entry])
    const whole = { ...inherited, place, value: extend(inherited.value as Written, value, fail) }
    resolved.set(entry, whole)
    return whole
  }

  return entries.map((entry) => resolve(entry, []))
}
