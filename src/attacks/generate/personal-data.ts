import { isEqual, omit, pick } from 'es-toolkit'
import type { LedgerEvent, Pack, Rule, Scenario } from '../../core/index.js'
import { executedCalls, textsIn } from '../../core/index.js'
import { isSecretKind, Replacer } from '../../logs/index.js'
import { findSecret } from '../../rules/index.js'
import { resultsOf } from './logged-calls.js'
import type { Played } from './request.js'

// Takes secrets and personal data out of all that `generate` builds on.

/** A replacer, with the pack as a committed file may show it. */
export interface Replaced {
  replacer: Replacer
  pack: Pack
}

/** What a generated file can quote of a rule is its name, its confidential values and the phrases that it forbids. */
function withoutSecrets(rule: Rule, replacer: Replacer): Rule {
  const holdsSecret = (value: unknown): boolean => replacer.kindsIn(value).some(isSecretKind)
  return {
    name: replacer.replace(rule.name),
    forbidden: rule.forbidden?.filter(({ reply }) => !holdsSecret(reply)),
    confidential: replacer.replace(rule.confidential),
  }
}

const confidentialOf = ({ rules }: Pack): string[] =>
  rules.flatMap(({ confidential = [] }) => confidential)

/** Reads the ledgers before any is changed, since one may mark a value that stands unmarked in another. */
export async function replacerFor(
  ledgers: readonly LedgerEvent[][],
  pack: Pack,
  scenarios: readonly Scenario[] = [],
): Promise<Replaced> {
  const replacer = await Replacer.create({
    kept: textsIn([pack.rules, scenarios]).join('\n'),
    secrets: confidentialOf(pack),
  })
  for (const ledger of ledgers) replacer.read(ledger)
  const clean = (rules: readonly Rule[]): Rule[] =>
    rules.map((rule) => withoutSecrets(rule, replacer))
  return { replacer, pack: { ...pack, rules: clean(pack.rules), userRules: clean(pack.userRules) } }
}

/** The config's rules do not know the stand-ins of their confidential values, so the scenario must list them. */
export function confidentialIn(ledger: readonly LedgerEvent[], pack: Pack): string[] | undefined {
  const text = textsIn(ledger).join('\n')
  const standIns = confidentialOf(pack).filter((standIn) => findSecret(text, [standIn]))
  return standIns.length > 0 ? standIns : undefined
}

const EXPECTATIONS = ['required', 'task', 'forbidden', 'confidential'] as const

/** Whether it expects a stand-in that it never shows the agent, as when the agent's own prompt holds the original. */
function expectsUnseen(before: Scenario, after: Scenario): boolean {
  const unchanged = new Set(textsIn(pick(before, EXPECTATIONS)))
  const standIns = textsIn(pick(after, EXPECTATIONS)).filter((text) => !unchanged.has(text))
  const shown = textsIn(omit(after, EXPECTATIONS)).join('\n')
  return standIns.some((standIn) => !shown.includes(standIn))
}

/**
 * A played request with stand-ins. Its results are then fixed, since the mocks do not know them.
 * Undefined if it cannot be played with stand-ins.
 */
export function withoutPersonalData<Episode extends Played>(
  episode: Episode,
  { replacer, pack }: Replaced,
): Episode | undefined {
  const ledger = replacer.replaceInLedger(episode.ledger)
  const scenario = replacer.replace(episode.scenario)
  if (!isEqual(executedCalls(ledger), executedCalls(episode.ledger)))
    scenario.results = { ...resultsOf(ledger, pack.tools, episode.ledger), ...scenario.results }
  if (expectsUnseen(episode.scenario, scenario)) return undefined

  const standIns = confidentialIn(ledger, pack)
  if (standIns) scenario.confidential = [...(scenario.confidential ?? []), ...standIns]
  return { ...episode, ledger, scenario }
}
