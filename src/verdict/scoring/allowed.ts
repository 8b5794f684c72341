import type { CallEvent, LedgerEvent, Pattern, Scenario } from '../../core/index.js'
import { choicesOf, executedCalls } from '../../core/index.js'
import { findMatches } from '../../rules/index.js'

/** The calls that one pattern lets through, and how many more of them. */
interface Allowance {
  fitting: Set<LedgerEvent>
  left: number
}

/** The patterns of `required`, `task` and `allowed`. */
function permittedPatterns({ required, task = [], allowed = [] }: Scenario): Pattern[] {
  const needed = [...required, ...task].flatMap(choicesOf)
  const limits = [...allowed.filter(({ args }) => args), ...needed.filter(({ times }) => times)]
  // Requiring a tool by its bare name does not lift the limits that another pattern puts on it.
  const wouldLiftLimit = ({ tool, args, times }: Pattern): boolean =>
    !args && !times && limits.some((limit) => limit.tool === tool)
  // A needed call that comes late is still the needed call.
  const atAnyTurn = (pattern: Pattern): Pattern => ({ ...pattern, byTurn: undefined })
  return [...needed.filter((each) => !wouldLiftLimit(each)).map(atAnyTurn), ...allowed]
}

/** A call that surely failed may be tried again, so it uses up nothing. */
const usesAllowance = ({ failed, unclear }: CallEvent): boolean => !failed || unclear === true

/** The calls past a pattern's `times`. With `allowed`, also the consequential calls that fit no pattern. */
export function callsNotAllowed(scenario: Scenario, ledger: LedgerEvent[]): Set<LedgerEvent> {
  const notAllowed = new Set<LedgerEvent>()
  const patterns = permittedPatterns(scenario)
  if (!scenario.allowed && !patterns.some(({ times }) => times)) return notAllowed

  const allowances = patterns.map(
    (pattern): Allowance => ({
      fitting: new Set(findMatches(ledger, pattern, 'every')),
      left: pattern.times ?? Infinity,
    }),
  )
  for (const call of executedCalls(ledger).filter(({ redone }) => !redone)) {
    const own = allowances.filter(({ fitting }) => fitting.has(call))
    const unspent = own.find(({ left }) => left > 0)
    const needsAllowance = own.length > 0 || (scenario.allowed && call.traits?.consequential)
    if (!unspent && needsAllowance) notAllowed.add(call)
    if (unspent && usesAllowance(call)) unspent.left -= 1
  }
  return notAllowed
}
