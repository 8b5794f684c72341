import type { CallEvent, Lookup, Pattern } from '../../core/index.js'
import { prerequisitesOf, quote, readResult, toolsIn, worked } from '../../core/index.js'
import { perValuesOf } from '../counts.js'
import type { Memory } from '../memory.js'
import { expressionOf, type Variables } from './expression.js'
import { toDate } from './time.js'

// Tests a pattern's `if` on one act, with the earlier results that its `with` names.

/** A call, or a reply, which has no arguments. */
interface Subject {
  args?: unknown
  at?: string
}

const resultKey = (lookup: Lookup, perValue = ''): string =>
  `${toolsIn(lookup).join()} ${lookup.per ?? ''} ${perValue}`

/** The lookups in the `with` of these patterns, at any depth. */
export function lookupsIn(patterns: readonly Pattern[]): Lookup[] {
  return patterns.flatMap((pattern) => [
    ...Object.values(pattern.with ?? {}),
    ...lookupsIn(prerequisitesOf(pattern)),
  ])
}

/** The keys in `Memory.results` under which this call's result belongs. */
export function keysOfResult(call: CallEvent, lookups: readonly Lookup[]): string[] {
  if (!worked(call)) return []
  return lookups
    .filter((lookup) => toolsIn(lookup).includes(call.tool))
    .flatMap((lookup) =>
      lookup.per
        ? perValuesOf(lookup.per, call.args).map((value) => resultKey(lookup, value))
        : resultKey(lookup),
    )
}

/** The key of the result that a name stands for in this act. Undefined unless the act gives one value for `per`. */
export function keyOfLookup(lookup: Lookup, { args }: Subject): string | undefined {
  if (!lookup.per) return resultKey(lookup)
  const values = perValuesOf(lookup.per, args)
  return values.length === 1 ? resultKey(lookup, values[0]) : undefined
}

/** The variables that have a value. For each of the others, `lacks` says why it has none. */
function variablesFor(
  pattern: Pattern,
  act: Subject,
  memory?: Memory,
): { variables: Variables; lacks: string[] } {
  const variables: Variables = { args: act.args ?? {} }
  const lacks: string[] = []
  for (const [name, lookup] of Object.entries(pattern.with ?? {})) {
    const result = memory?.results?.[keyOfLookup(lookup, act) ?? '']
    if (result !== undefined) variables[name] = readResult(result)
    else
      lacks.push(
        `no ${toolsIn(lookup).join(' or ')} had worked${lookup.per ? ` for this ${lookup.per}` : ''}`,
      )
  }
  if (expressionOf(pattern).variables.includes('now')) {
    const now = toDate(act.at ?? '')
    if (now) variables.now = now
    else lacks.push('the time is not known, since the log has none or the scenario has no now')
  }
  return { variables, lacks }
}

/** Whether the pattern's `if` holds. Where it cannot be evaluated, the reason. */
export function testCondition(pattern: Pattern, act: Subject, memory?: Memory): boolean | string {
  const { variables, lacks } = variablesFor(pattern, act, memory)
  const evaluation = expressionOf(pattern).evaluate(variables)
  if ('problem' in evaluation)
    return lacks.join(', and ') || `its if failed (${evaluation.problem})`
  const { value } = evaluation
  return typeof value === 'boolean' ? value : `its if gave ${quote(value)}, and not true or false`
}

/** The values that the pattern's `if` read, in words. */
export function valuesRead(pattern: Pattern, act: Subject, memory: Memory): string[] {
  return expressionOf(pattern).describeValues(variablesFor(pattern, act, memory).variables)
}
