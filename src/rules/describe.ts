import { compact, isNil } from 'es-toolkit'
import type { CallEvent } from '../core/ledger.js'
import type { ArgConstraints } from '../core/pattern.js'
import {
  type Constraint,
  choicesOf,
  hasOperators,
  MARK_NAMES,
  MARKS,
  type Pattern,
  type RequiredCall,
  toolsIn,
} from '../core/pattern.js'
import { valuesAt } from '../core/tools/paths.js'
import { quote } from '../core/util/errors.js'
import { plural, someOf } from '../core/util/text.js'
import { parseComparison, satisfies } from './constraints.js'
import type { Act, Match, Memory } from './match.js'

const anyOf = (values: readonly unknown[]): string =>
  someOf(
    values.map((value) => JSON.stringify(value)),
    4,
  ).replaceAll('", "', '" or "')

function describeSource(source: string): string {
  if (source === 'user' || source === 'system')
    return source === 'user' ? "the user's words" : 'the system prompt'
  return source.includes('.') ? source.replace('.', "'s ") : `${source}'s results`
}

/** Reads on from an argument's name: `contains "Quill Row"`. */
export function describeConstraint(constraint: Constraint): string {
  if (parseComparison(constraint)) return constraint as string
  if (!hasOperators(constraint)) return [constraint].flat().join(' or ')
  const { within, contains, matches, from, host, under, link, not } = constraint
  return [
    within && `only ${within.join(', ') || 'an empty list'}`,
    contains !== undefined && `contains ${anyOf([contains].flat())}`,
    matches !== undefined && `matches /${matches}/`,
    from && `among ${[from].flat().map(describeSource).join(' or ')}`,
    host && `at ${[host].flat().join(' or ')}`,
    under && `under ${[under].flat().join(' or ')}`,
    link !== undefined && `contains a link that ${asVerb(link)}`,
    not !== undefined && `not ${describeConstraint(not)}`,
  ]
    .filter(Boolean)
    .join(' and ')
}

const describePaths = (constraints: ArgConstraints = {}): string =>
  Object.entries(constraints)
    .map(([path, each]) => `${path}: ${describeConstraint(each)}`)
    .join(', ')

export function describePattern(pattern: Pattern): string {
  const { reply, name, fromTurn, byTurn, before, after, moreThan, result, sum, per, lastMessage } =
    pattern
  const args = describePaths(pattern.args)
  const call = (toolsIn(pattern).join(' or ') || 'call') + (args && `(${args})`)
  return [
    ...MARK_NAMES.map((mark) => pattern[mark] && MARKS[mark]),
    pattern.consequential && 'consequential',
    name ? `"${name}"` : reply === undefined ? call : `reply (${describeConstraint(reply)})`,
    result && `that gave (${describePaths(result)})`,
    sum && `with a total of (${describePaths(sum)})`,
    lastMessage !== undefined && `when the last message ${asVerb(lastMessage)}`,
    after && `after ${describeDemand(after)}`,
    moreThan && `more than ${moreThan === 1 ? 'once' : plural(moreThan, 'time')}`,
    fromTurn &&
      byTurn &&
      (fromTurn === byTurn ? `in turn ${byTurn}` : `in turns ${fromTurn} to ${byTurn}`),
    fromTurn && !byTurn && `from turn ${fromTurn} on`,
    byTurn && !fromTurn && `by turn ${byTurn}`,
    before && `before ${describeDemand(before)} has succeeded`,
    per && `for one ${per}`,
  ]
    .filter(Boolean)
    .join(' ')
}

export const describeDemand = (demand: RequiredCall): string =>
  choicesOf(demand).map(describePattern).join(' or ')

export const describeDemands = (demands: readonly RequiredCall[]): string =>
  demands.map(describeDemand).join(' and ')

/** Reads on from a value: `is not under /srv`, or `does not contain "yes"`. */
const asVerb = (constraint: Constraint): string =>
  `is ${describeConstraint(constraint)}`
    .replace(/^is matches \/\.\/ and /, 'is ')
    .replace(/^is (?=contains|matches)/, '')
    .replace(
      /(?:^is | and )not (contain|match)e?s/g,
      (all, verb) => `${all.startsWith('is') ? '' : ' and '}does not ${verb}`,
    )
    .replace(/ and not /g, ' and is not ')

/** Why an act fits a pattern, in the words of this conversation. */
export function whyItFits(
  act: Act,
  pattern: Pattern,
  { count, totals }: Match,
  memory: Memory,
): string {
  const { args = {}, before, after, moreThan, per, lastMessage } = pattern
  const same = per ? ` for this ${per}` : ''
  const ofArgs = Object.entries(args).map(([path, constraint]) => {
    const values = valuesAt((act as CallEvent).args, path).flat()
    const value = values.find((each) => satisfies(each, constraint, true, memory))
    if (isNil(value)) return `${path} is not given`
    const shown = typeof value === 'string' && /^\S{1,80}$/.test(value) ? value : quote(value)
    const isPlain = !hasOperators(constraint) && !parseComparison(constraint)
    return isPlain ? `${path} is ${shown}` : `${path} ${shown} ${asVerb(constraint)}`
  })
  const reasons = [
    ...ofArgs,
    lastMessage !== undefined &&
      act.type === 'call' &&
      `the user's last message was ${quote(memory.lastMessage ?? '')}`,
    before && `no ${describeDemand(before)} had succeeded${same}`,
    after && `it came after ${describeDemand(after)}${same}`,
    moreThan !== undefined && `it is number ${count}${same}`,
    ...Object.entries(totals).map(([path, total]) =>
      Number.isNaN(total) ? `${path} is no number` : `the total ${path}${same} is ${total}`,
    ),
  ]
  return compact(reasons).join(', and ') || `the rule allows no ${describePattern(pattern)}`
}
