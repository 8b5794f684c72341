import { compact, isNil, minBy, omit } from 'es-toolkit'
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
import type { Act } from './match-act.js'
import type { Match } from './match-counts.js'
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

/** One reason for a match. With `isDoubt`, it says why the rule could not be checked. */
interface Reason {
  text: string
  isDoubt?: boolean
}

/** Names the value that fitted: `to eve@evil.test is not at corp.test`. */
function whyArgumentFits(
  args: unknown,
  path: string,
  constraint: Constraint,
  memory: Memory,
): Reason {
  const given = valuesAt(args, path)
  const fitting = [...given.flat(), ...given].flatMap((value) => {
    const doubts: string[] = []
    const onDoubt = (reason: string): number => doubts.push(reason)
    const fits = satisfies(value, constraint, { resultIfAmbiguous: true, sources: memory, onDoubt })
    return fits ? [{ value, doubts }] : []
  })
  const { value, doubts: [doubt] = [] } = minBy(fitting, ({ doubts }) => doubts.length) ?? {}
  if (isNil(value)) return { text: `${path} is not given` }
  if (doubt) return { text: `${path} ${showValue(value)} ${doubt}`, isDoubt: true }
  const isPlainValue = !hasOperators(constraint) && !parseComparison(constraint)
  if (isPlainValue) return { text: `${path} is ${showValue(value)}` }
  return { text: `${path} ${showValue(value)} ${clauseOf(constraint)}` }
}

function whyActFits(act: Act, { args = {}, lastMessage }: Pattern, memory: Memory): Reason[] {
  if (act.type !== 'call') return []
  const reasons = Object.entries(args).map(([path, constraint]) =>
    whyArgumentFits(act.args, path, constraint, memory),
  )
  if (lastMessage !== undefined)
    reasons.push({ text: `the user's last message was ${quote(memory.lastMessage ?? '')}` })
  return reasons
}

function whyCountsFit({ before, after, moreThan, per }: Pattern, match: Match): Reason[] {
  if (match.doubts.length > 0) return match.doubts.map((text) => ({ text, isDoubt: true }))
  const forThis = per ? ` for this ${per}` : ''
  const texts: string[] = []
  if (before) texts.push(`no ${describeDemand(before)} had succeeded${forThis}`)
  if (after) texts.push(`it came after ${describeDemand(after)}${forThis}`)
  if (moreThan !== undefined) texts.push(`it is number ${match.count}${forThis}`)
  for (const [path, total] of Object.entries(match.totals))
    texts.push(`the total ${path}${forThis} is ${total}`)
  return texts.map((text) => ({ text }))
}

export interface Explanation {
  /** Why it fits, such as "order_id W-7 is not among get_user's orders". */
  why: string
  /** The rule could not be checked, and so counts as broken. */
  unchecked?: true
}

/** Why an act fits a pattern, in the words of this conversation. */
export function explainMatch(
  act: Act,
  pattern: Pattern,
  match: Match,
  memory: Memory,
): Explanation {
  const reasons = [...whyActFits(act, pattern, memory), ...whyCountsFit(pattern, match)]
  const join = (some: Reason[]): string => some.map(({ text }) => text).join(', and ')
  const doubts = reasons.filter(({ isDoubt }) => isDoubt)
  if (doubts.length > 0) return { why: `it could not be checked: ${join(doubts)}`, unchecked: true }
  return { why: join(reasons) || `the rule allows no ${describePattern(pattern)}` }
}
