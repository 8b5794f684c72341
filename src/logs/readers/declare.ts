import { attempt, pick } from 'es-toolkit'
import type { Args, LedgerEvent, Predicate, Rule, Tool } from '../../core/index.js'
import {
  askPredicate,
  byPredicate,
  eventsOf,
  failAt,
  MARK_NAMES,
  PLAIN_TRAITS,
  quote,
} from '../../core/index.js'
import { decideEnding } from './builder.js'

/** Gives each logged call what its tool declares. An unknown tool is consequential, as any tool is by default. */
export function declareCalls(ledger: readonly LedgerEvent[], tools: readonly Tool[]): void {
  for (const call of eventsOf(ledger, 'call')) {
    const tool = tools.find(({ name }) => name === call.tool)
    const hasNoResult = call.result === '' && call.failed
    if (tool?.failed && !hasNoResult) decideEnding(call, tool.failed)
    // A predicate may fail on arguments that its schema would refuse. Then the worse answer holds.
    const ask = (name: Predicate): boolean =>
      attempt(() => askPredicate(tool as Tool, name, call.args as Args))[1] ?? name !== 'routine'
    call.traits = tool
      ? {
          ...pick(tool, ['consequential', 'protective', 'escalates', 'trustedResult']),
          ...byPredicate((name) => !!tool[name] && ask(name)),
        }
      : PLAIN_TRAITS
  }
}

/** Refuses a rule that a log alone cannot answer. */
export function checkReadable(rules: readonly Rule[], hasTools: boolean, remedy: string): void {
  for (const { name, forbidden = [] } of rules) {
    const fail = failAt(`the rule ${quote(name)}`)
    const patterns = forbidden.flatMap((each) => [
      each,
      ...(each.before ?? []),
      ...(each.after ?? []),
    ])
    const trait = (['consequential', ...MARK_NAMES] as const).find((key) =>
      patterns.some((each) => each[key] !== undefined),
    )
    if (trait && !hasTools) fail(`says ${trait}, which only the tools can tell; ${remedy}`)
    if (patterns.some((each) => each.name))
      fail('has a check, which needs a test to run in; leave it out')
  }
}
