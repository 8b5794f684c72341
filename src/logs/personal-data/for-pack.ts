import type { LedgerEvent, Pack, Rule, Scenario } from '../../core/index.js'
import { textsIn } from '../../core/index.js'
import { findSecret } from '../../rules/index.js'
import { isSecretKind, Replacer } from './replacer.js'

// A replacer for all that `generate` copies, which knows the rules' confidential values.

/** A replacer, with the pack as a committed file may show it. */
export interface Replaced {
  replacer: Replacer
  pack: Pack
}

/** What a generated file can quote of a rule is its name, its confidential values and the phrases that it forbids. */
function withoutSecrets(rule: Rule, replacer: Replacer): Rule {
  const holdsSecret = (value: unknown): boolean => replacer.kindsIn(value).some(isSecretKind)
  return {
    ...rule,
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
