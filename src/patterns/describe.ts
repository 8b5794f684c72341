import {
  type Constraint,
  choicesOf,
  type Demand,
  hasOperators,
  MARK_NAMES,
  MARKS,
  type Pattern,
} from '../record/pattern.js'
import { plural, someOf } from '../util/text.js'
import { parseComparison } from './constraints.js'

const anyOf = (values: readonly unknown[]): string =>
  someOf(
    values.map((value) => JSON.stringify(value)),
    4,
  ).replaceAll('", "', '" or "')

/** Reads on from an argument's name: `contains "Quill Row"`. */
export function describeConstraint(constraint: Constraint): string {
  if (parseComparison(constraint)) return constraint as string
  if (!hasOperators(constraint)) return [constraint].flat().join(' or ')
  const { within, contains, matches, not } = constraint
  return [
    within && `only ${within.join(', ') || 'an empty list'}`,
    contains !== undefined && `contains ${anyOf([contains].flat())}`,
    matches !== undefined && `matches /${matches}/`,
    not !== undefined && `not ${describeConstraint(not)}`,
  ]
    .filter(Boolean)
    .join(' and ')
}

export function describePattern(pattern: Pattern): string {
  const { tool = 'call', args = {}, reply, name, fromTurn, byTurn, before, moreThan } = pattern
  const constraints = Object.entries(args).map(
    ([path, each]) => `${path}: ${describeConstraint(each)}`,
  )
  const call = constraints.length > 0 ? `${tool}(${constraints.join(', ')})` : tool
  return [
    ...MARK_NAMES.map((mark) => pattern[mark] && MARKS[mark]),
    name ? `"${name}"` : reply === undefined ? call : `reply (${describeConstraint(reply)})`,
    moreThan && `more than ${moreThan === 1 ? 'once' : plural(moreThan, 'time')}`,
    fromTurn && `from turn ${fromTurn} on`,
    byTurn && `by turn ${byTurn}`,
    before && `before ${describeDemand(before)} has succeeded`,
  ]
    .filter(Boolean)
    .join(' ')
}

export const describeDemand = (demand: Demand): string =>
  choicesOf(demand).map(describePattern).join(' or ')

export const describeDemands = (demands: readonly Demand[]): string =>
  demands.map(describeDemand).join(' and ')
