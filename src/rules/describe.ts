import { compact, omit } from 'es-toolkit'
import type { ArgConstraints, Constraint, Pattern, RequiredCall } from '../core/index.js'
import { choicesOf, hasOperators, MARK_NAMES, MARKS, plural, toolsIn } from '../core/index.js'
import { operatorsIn } from './operators.js'
import { wantsConsent } from './speech/consent.js'
import { asList } from './values.js'
import type { Wording } from './wording.js'
import { allOf, state } from './wording.js'

// Patterns in words, for reports and messages.

function wordingOf(constraint: Constraint): Wording {
  if (!hasOperators(constraint)) return state(asList(constraint).join(' or '))
  const uses = operatorsIn(constraint)
  return allOf(uses.map(({ operator, operand }) => operator.describe(operand, wordingOf)))
}

/** Reads on from an argument's name: `contains "Quill Row"`. */
export const describeConstraint = (constraint: Constraint): string => wordingOf(constraint).label

/** Reads on from a value: `is not under /srv`, or `does not contain "yes"`. */
export function clauseOf(constraint: Constraint): string {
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
    pattern.confirmed !== undefined &&
      `${wantsConsent(pattern.confirmed) ? 'with' : 'without'} the user's yes`,
    pattern.lastReply !== undefined && `when the reply before it ${clauseOf(pattern.lastReply)}`,
    pattern.if && `if ${pattern.if.replace(/\s+/g, ' ').trim()}`,
    after && `after ${describeDemand(after)}`,
    moreThan && `more than ${times(moreThan)}`,
    pattern.times && times(pattern.times),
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
