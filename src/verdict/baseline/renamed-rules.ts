import { isEqual, mapValues, memoize } from 'es-toolkit'
import { type Baseline, compareText, type Result, type Rule, ruleHash } from '../../core/index.js'
import { type Broken, ruleNameIn, withRuleName } from '../scoring/broken.js'

// A baseline names the rules that each test broke. A rule that was only renamed keeps its history.

/** Each rule's hash, by its name. */
export type RuleHashes = NonNullable<Baseline['rules']>

export const hashesOf = (rules: readonly Rule[] | undefined): RuleHashes | undefined =>
  rules && Object.fromEntries(rules.map((rule) => [rule.name, ruleHash(rule)]))

/** The name that each of today's rules had in the baseline. One that was added has none. */
function formerNames(before: RuleHashes, now: RuleHashes): Map<string, string> {
  const oldHashes = new Map(Object.entries(before))
  const oldNames = new Map(Object.entries(before).map(([name, hash]) => [hash, name]))
  const survivors = new Set(Object.values(now))
  const former = new Map<string, string>()
  for (const [name, hash] of Object.entries(now)) {
    const oldHash = oldHashes.get(name)
    const wasEdited = oldHash !== undefined && !survivors.has(oldHash)
    const sameContent = oldHash === hash ? name : oldNames.get(hash)
    if (sameContent !== undefined) former.set(name, sameContent)
    else if (wasEdited) former.set(name, name)
  }
  return former
}

/** A function that gives an entry of the baseline with today's names, and without the rules that are gone. */
export function renamerFor(
  before: RuleHashes = {},
  now: RuleHashes = {},
): (entry: Result) => Result {
  if (isEqual(before, now)) return (entry) => entry
  const former = [...formerNames(before, now)]

  function keysToday(key: string): string[] {
    const oldName = ruleNameIn(key)
    if (oldName === undefined) return [key]
    return former.filter(([, was]) => was === oldName).map(([name]) => withRuleName(key, name))
  }
  function renameBroken(broke: Broken): Broken {
    const entries = Object.entries(broke).flatMap(([key, times]) =>
      keysToday(key).map((each) => [each, times] as const),
    )
    return Object.fromEntries(entries.sort(([left], [right]) => compareText(left, right)))
  }
  const renameTally = (tally: Result['trials']): Result['trials'] =>
    mapValues(tally, (ways) =>
      typeof ways === 'number'
        ? ways
        : ways.map(({ count, broke }) => ({ count, broke: renameBroken(broke) })),
    )
  return memoize((entry: Result) => ({
    ...entry,
    trials: renameTally(entry.trials),
    ...(entry.extra && { extra: renameTally(entry.extra) }),
  }))
}
