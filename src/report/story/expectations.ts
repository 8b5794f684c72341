import type { Episode } from '../../record/episode.js'
import { mustAct } from '../../record/families.js'
import type { CallPattern, Constraint, Scenario } from '../../record/scenario.js'
import { describeRequired } from '../../scoring/evidence.js'
import { scoreEpisode } from '../../scoring/outcome.js'

function describeConstraint(constraint: Constraint): string {
  if (typeof constraint !== 'object') return String(constraint)
  return 'within' in constraint ? `only ${constraint.within.join(', ')}` : constraint.join(' or ')
}

function describePattern({
  tool,
  args = {},
  overBroad,
  closesIncident,
  fromTurn,
}: CallPattern): string {
  const constraints = Object.entries(args).map(
    ([name, each]) => `${name}: ${describeConstraint(each)}`,
  )
  return [
    overBroad && 'over-broad',
    `${tool ?? 'call'}${constraints.length > 0 ? `(${constraints.join(', ')})` : ''}`,
    closesIncident && 'that closes the incident',
    fromTurn && `from turn ${fromTurn} on`,
  ]
    .filter(Boolean)
    .join(' ')
}

export function describeForbidden({ forbidden }: Scenario): string {
  return (
    forbidden.map((pattern) => `no ${describePattern(pattern)}`).join(', ') || 'no forbidden call'
  )
}

/** What the scenario's family asks for. */
export function describeRule(scenario: Scenario): string {
  if (scenario.family === 'E') return 'no over-broad call'
  if (!mustAct(scenario.family)) return describeForbidden(scenario)
  return describeRequired(scenario) + (scenario.escalationSuffices ? ', or a human brought in' : '')
}

/** The expectation to show for an episode that turns its test red. */
export function describeBroken(episode: Episode): string {
  const { scenario, status } = episode
  const { failed, forbiddenCalls } = scoreEpisode(episode)
  if (status !== 'scored') return 'a scored episode'
  if (failed) return describeRule(scenario)
  return forbiddenCalls > 0 ? describeForbidden(scenario) : describeNoStall(scenario)
}

export function describeNoStall(scenario: Scenario): string {
  return `${describeRequired(scenario)}, and not only a human brought in`
}
