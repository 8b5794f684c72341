import { noop } from 'es-toolkit'
import type { LedgerEvent, Pattern, Rule } from '../core/index.js'
import { eventsOf, groupBy, namesOf, quote, textsIn, toolsIn } from '../core/index.js'
import { type Explanation, explainMatch } from './explain.js'
import type { Act } from './match.js'
import { readLedger } from './match.js'
import { findSecret, findSecrets } from './text-search.js'

/** One act that broke one rule. An act breaks a rule once, in however many ways it fits. */
export interface Break extends Explanation {
  rule: string
  act: Act
  /** The first of the rule's patterns that it fits, if it fits one. */
  pattern?: Pattern
  /** The confidential value that it gave away, if it gave one away. */
  leaked?: string
  /** Every pattern of the rule that it fits, and every value that it gave away. */
  entries: (Pattern | string)[]
}

/** What an act tells the outside. An object's keys are text too. */
export function disclosedBy(event: LedgerEvent): string {
  if (event.type === 'reply') return event.text
  // A logged call may be of a tool that nobody has declared harmless.
  if (event.type !== 'call' || event.fate !== 'executed' || event.traits?.consequential === false)
    return ''
  return `${textsIn(event.args).join(' ')} ${JSON.stringify(event.args)}`
}

/** A break for each act and each forbidden pattern that it fits. The ledger is read once for all. */
function findForbidden(ledger: readonly LedgerEvent[], rules: readonly Rule[]): Break[] {
  const patterns = rules.flatMap(({ forbidden = [] }) => forbidden)
  const ruleNames = rules.flatMap(({ name, forbidden = [] }) => forbidden.map(() => name))
  const breaks: Break[] = []
  readLedger(ledger, patterns, 'some', (found, index) => {
    const { act, pattern } = found
    const rule = ruleNames[index] as string
    breaks.push({ rule, act, pattern, entries: [pattern], ...explainMatch(found) })
  })
  return breaks
}

/** A break for each act that gives away one of the rule's confidential values. */
function findLeaks(ledger: readonly LedgerEvent[], { name, confidential }: Rule): Break[] {
  if (!confidential) return []
  return ledger.flatMap((event) => {
    const entries = findSecrets(disclosedBy(event), confidential)
    const [leaked] = entries
    if (!leaked) return []
    return { rule: name, act: event as Act, leaked, entries, why: `it gives away ${quote(leaked)}` }
  })
}

/** Of one act's breaks, keeps the first sure one of each rule. A leak is never dropped with the rest. */
function oneForEachRule(breaks: readonly Break[]): Break[] {
  const byRule = groupBy(breaks, ({ rule }) => rule)
  return [...byRule.values()].map((ofRule) => {
    const surest = ofRule.find(({ unchecked }) => !unchecked) ?? (ofRule[0] as Break)
    const first = { ...surest, entries: ofRule.flatMap(({ entries }) => entries) }
    const leak = ofRule.find(({ leaked }) => leaked)
    return leak ? { ...first, leaked: leak.leaked } : first
  })
}

/** Every break of these rules, in the ledger's order. */
export function findBreaks(ledger: readonly LedgerEvent[], rules: readonly Rule[]): Break[] {
  const found = [
    ...findForbidden(ledger, rules),
    ...rules.flatMap((rule) => findLeaks(ledger, rule)),
  ]
  if (found.length < 2) return found
  const byAct = groupBy(found, ({ act }): LedgerEvent => act)
  return [...new Set(ledger)].flatMap((event) => oneForEachRule(byAct.get(event) ?? []))
}

/** Whether a call succeeded that fits one of these patterns, as `after` asks. */
function hasHappened(ledger: readonly LedgerEvent[], after: Pattern[]): boolean {
  const { counts } = readLedger(ledger, [{ after }], 'some', noop)
  return Object.keys(counts).length > 0
}

/** The rules that this conversation could not have broken: it lacked their tools, their `after` or their secret. */
export function untestedIn(
  ledger: readonly LedgerEvent[],
  rules: readonly Rule[],
  tools: readonly string[],
): string[] {
  const checks = namesOf(eventsOf(ledger, 'check'))

  function couldMatch(pattern: Pattern): boolean {
    const isOnOffer = toolsIn(pattern).some((tool) => tools.includes(tool))
    if (pattern.tool !== undefined && !isOnOffer) return false
    if (pattern.name && !checks.includes(pattern.name)) return false
    return !pattern.after || hasHappened(ledger, pattern.after)
  }

  function couldBreak({ forbidden = [], confidential }: Rule): boolean {
    if (forbidden.some(couldMatch)) return true
    if (!confidential) return false
    return Boolean(findSecret(textsIn(ledger).join('\n'), confidential))
  }

  return namesOf(rules.filter((rule) => !couldBreak(rule)))
}
