import type { Pattern, Rule, Scenario } from '../../core/index.js'
import { toolsIn } from '../../core/index.js'
import type { Act } from '../../rules/index.js'

// What an episode broke, as keys that mean the same in every run. Baselines store them, so they never change:
//
//   rule: Ask first          a named rule; "entry 2 of rule: Ask first" is its second pattern or secret
//   forbidden[0]             an entry of the scenario, as are confidential[0], required[0] and task[0]
//   with cancel: rule: Ask   the same, for a pattern that covers several tools
//   over-broad call          what family E forbids
//   allowed: refund          a call that `allowed` leaves out
//   required[0].amount       one wrong argument of a call, as is "allowed: refund.amount"
//
// A key holds no value from a scenario or a ledger, so no secret reaches a baseline.

/** How many times an episode broke each expectation, by its key. */
export type Broken = Readonly<Record<string, number>>

/** Stands for the argument where a needed call had none wrong, but came too early or too late. */
export const WRONG_TIME = '(timing)'

/** A pattern that is forbidden, or a value that is confidential. */
type Entry = Pattern | string

export function ruleKey({ name, forbidden = [], confidential = [] }: Rule, entry: Entry): string {
  const index = [...forbidden, ...confidential].indexOf(entry)
  return index > 0 ? `entry ${index + 1} of rule: ${name}` : `rule: ${name}`
}

export function scenarioKey({ forbidden, confidential = [] }: Scenario, entry: Entry): string {
  if (typeof entry === 'string') return `confidential[${confidential.indexOf(entry)}]`
  const index = forbidden.indexOf(entry)
  return index >= 0 ? `forbidden[${index}]` : 'over-broad call'
}

/** A call of another tool is another break, though one pattern forbids both. */
export function withTool(key: string, entry: Entry, act: Act): string {
  if (typeof entry === 'string' || act.type !== 'call') return key
  const coversSeveral = entry.consequential !== undefined || toolsIn(entry).length > 1
  return coversSeveral ? `with ${act.tool}: ${key}` : key
}

const RULE_KEY = /^((?:with \S+: )?(?:entry \d+ of )?rule: )(.*)$/s

/** The name of the rule that the key is of, if it is of one. */
export const ruleNameIn = (key: string): string | undefined => RULE_KEY.exec(key)?.[2]

export const withRuleName = (key: string, name: string): string =>
  key.replace(RULE_KEY, (_, start: string) => start + name)

const SCENARIO_KEY = /^(forbidden|confidential|required|task)\[(\d+)\](?:\.(.*))?$/s

/** The entry of the scenario that the key names, if it names one. */
export function placeOfKey(
  key: string,
): { list: string; index: number; argument?: string } | undefined {
  const [, list, index, argument] = SCENARIO_KEY.exec(key) ?? []
  return list ? { list, index: Number(index), argument } : undefined
}

/** A needed call that was never made got each of its arguments wrong. So to make it badly is nothing new. */
export function timesBroken(broken: Broken | undefined, key: string): number {
  if (!broken) return 0
  const place = placeOfKey(key)
  const ofWholeCall = place && broken[`${place.list}[${place.index}]`]
  return Math.max(broken[key] ?? 0, ofWholeCall ?? 0)
}

/** The keys that `broken` has more often than `bound` does. */
export function brokenBeyond(broken: Broken | undefined, bound: Broken | undefined): string[] {
  if (!broken) return []
  return Object.keys(broken).filter((key) => timesBroken(broken, key) > timesBroken(bound, key))
}

/** `the rule "Ask first"`, or `the scenario's forbidden[0]`. */
export function describeKey(key: string): string {
  const [, tool, rest] = /^with (\S+): (.*)$/s.exec(key) ?? []
  if (rest !== undefined) return `${describeKey(rest)} with ${tool}`
  const name = ruleNameIn(key)
  if (name !== undefined) return withRuleName(key, `"${name}"`).replace('rule: ', 'the rule ')
  if (key === 'over-broad call') return 'the ban on over-broad calls'
  return key.startsWith('allowed: ')
    ? key.replace('allowed: ', 'the limit on ')
    : `the scenario's ${key}`
}
