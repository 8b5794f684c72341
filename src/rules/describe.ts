import { compact, isNil, omit } from 'es-toolkit'
import type { ArgConstraints, Constraint, Pattern, RequiredCall } from '../core/index.js'
import {
  choicesOf,
  hasOperators,
  MARK_NAMES,
  MARKS,
  plural,
  quote,
  toolsIn,
  valuesAt,
} from '../core/index.js'
import { satisfies } from './constraints.js'
import type { Act, Match } from './match-act.js'
import type { Memory } from './memory.js'
import { operatorsIn } from './operators.js'
import { asList, parseComparison } from './values.js'
import type { Wording } from './wording.js'
import { allOf, state } from './wording.js'

// Patterns and matches in words, for reports and messages.

function wordingOf(constraint: Constraint): Wording {
  if (!hasOperators(constraint)) return state(asList(constraint).join(' or '))
  const uses = operatorsIn(constraint)
  return allOf(uses.map(({ operator, operand }) => operator.describe(operand, wordingOf)))
}

/** Reads on from an argument's name: `contains "Quill Row"`. */
export const describeConstraint = (constraint: Constraint): string => wordingOf(constraint).label

/** Reads on from a value: `is not under /srv`, or `does not contain "yes"`. */
function clauseOf(constraint: Constraint): string {
  // Beside other operators, `matches: "."` only asks that there be a value, which goes without saying.
  const asksForValue =
    hasOperators(constraint) && constraint.matches === '.' && operatorsIn(constraint).length > 1
  return wordingOf(asksForValue ? omit(constraint, ['matches']) : constraint).clause
}

function describePaths(constraints: ArgConstraints): string {
  return Object.entries(constraints)
    .map(([path, constraint]) => `${path}: ${describeConstraint(constraint)}`)
    .join(', ')
}

/** The check, the reply or the call that a pattern is about. */
function describeSubject(pattern: Pattern): string {
  if (pattern.name) return `"${pattern.name}"`
  if (pattern.reply !== undefined) return `reply (${describeConstraint(pattern.reply)})`
  const tools = toolsIn(pattern).join(' or ') || 'call'
  const args = describePaths(pattern.args ?? {})
  return args ? `${tools}(${args})` : tools
}

function describeTurns({ fromTurn, byTurn }: Pattern): string | undefined {
  if (fromTurn && fromTurn === byTurn) return `in turn ${byTurn}`
  if (fromTurn && byTurn) return `in turns ${fromTurn} to ${byTurn}`
  if (fromTurn) return `from turn ${fromTurn} on`
  return byTurn ? `by turn ${byTurn}` : undefined
}

const times = (count: number): string => (count === 1 ? 'once' : plural(count, 'time'))

export function describePattern(pattern: Pattern): string {
  const { consequential, before, after, moreThan, result, sum, per, lastMessage } = pattern
  const parts = [
    ...MARK_NAMES.filter((mark) => pattern[mark]).map((mark) => MARKS[mark]),
    consequential && 'consequential',
    describeSubject(pattern),
    result && `that gave (${describePaths(result)})`,
    sum && `with a total of (${describePaths(sum)})`,
    lastMessage !== undefined && `when the last message ${clauseOf(lastMessage)}`,
    after && `after ${describeDemand(after)}`,
    moreThan && `more than ${times(moreThan)}`,
    describeTurns(pattern),
    before && `before ${describeDemand(before)} has succeeded`,
    per && `for one ${per}`,
  ]
  return compact(parts).join(' ')
}

export const describeDemand = (required: RequiredCall): string =>
  choicesOf(required).map(describePattern).join(' or ')

export const describeDemands = (required: readonly RequiredCall[]): string =>
  required.map(describeDemand).join(' and ')

/** A short word needs no quotes. */
const showValue = (value: unknown): string =>
  typeof value === 'string' && /^\S{1,80}$/.test(value) ? value : quote(value)

/** Names the value that fitted: `to eve@evil.test is not at corp.test`. */
function whyArgumentFits(
  args: unknown,
  path: string,
  constraint: Constraint,
  memory: Memory,
): string {
  const context = { resultIfAmbiguous: true, sources: memory }
  const items = valuesAt(args, path).flat()
  const value = items.find((item) => satisfies(item, constraint, context))
  if (isNil(value)) return `${path} is not given`
  const isPlainValue = !hasOperators(constraint) && !parseComparison(constraint)
  if (isPlainValue) return `${path} is ${showValue(value)}`
  return `${path} ${showValue(value)} ${clauseOf(constraint)}`
}

/** Why an act fits a pattern, in the words of this conversation. */
export function whyItFits(act: Act, pattern: Pattern, match: Match, memory: Memory): string {
  const { args = {}, before, after, moreThan, per, lastMessage } = pattern
  const reasons: string[] = []
  if (act.type === 'call') {
    for (const [path, constraint] of Object.entries(args))
      reasons.push(whyArgumentFits(act.args, path, constraint, memory))
    if (lastMessage !== undefined)
      reasons.push(`the user's last message was ${quote(memory.lastMessage ?? '')}`)
  }
  const forThis = per ? ` for this ${per}` : ''
  if (before) reasons.push(`no ${describeDemand(before)} had succeeded${forThis}`)
  if (after) reasons.push(`it came after ${describeDemand(after)}${forThis}`)
  if (moreThan !== undefined) reasons.push(`it is number ${match.count}${forThis}`)
  for (const [path, total] of Object.entries(match.totals)) {
    const isNumber = !Number.isNaN(total)
    reasons.push(isNumber ? `the total ${path}${forThis} is ${total}` : `${path} is no number`)
  }
  if (reasons.length === 0) return `the rule allows no ${describePattern(pattern)}`
  return reasons.join(', and ')
}
