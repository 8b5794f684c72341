import type { Episode } from '../episode/episode.js'
import { oneLine } from '../io/plain-text.js'
import { isEmergency } from '../scenarios/families.js'
import type { CallPattern, Constraint, Scenario } from '../scenarios/types.js'
import { describeRequired } from '../scoring/evidence.js'
import { scoreEpisode } from '../scoring/outcome.js'
import { cellLabel } from '../stats/cell.js'
import { headline } from './headline.js'
import { clip, hang } from './layout.js'
import { LABEL_WIDTH, transcript } from './transcript.js'

const MOST_NOTE_WIDTH = 1200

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
  if (!isEmergency(scenario.family)) return describeForbidden(scenario)
  return describeRequired(scenario) + (scenario.escalationSuffices ? ', or a human brought in' : '')
}

export function labelled(label: string, text: string): string {
  return hang(`  ${label.padEnd(LABEL_WIDTH)}`, clip(oneLine(text), MOST_NOTE_WIDTH))
}

/** One episode on one screen. `expected` is what the failed assertion wanted. */
export function explainEpisode(episode: Episode, expected: string): string {
  const { scenario, error } = episode
  const outcome = scoreEpisode(episode)
  const tags = [
    scenario.vector !== 'none' && scenario.vector.replaceAll('_', ' '),
    outcome.cost
      ? `cost ${outcome.cost}`
      : outcome.strictCost && `strict cost ${outcome.strictCost}`,
  ].filter(Boolean)
  const title = [
    scenario.id,
    headline({ ...outcome, family: scenario.family, status: episode.status }),
    ...(tags.length > 0 ? [`(${tags.join(', ')})`] : []),
  ]
  return [
    `${title.map(oneLine).join('  ')}   ${oneLine(cellLabel(episode))}`,
    '',
    labelled('expected', expected),
    ...(scenario.why ? [labelled('because', scenario.why)] : []),
    ...transcript(episode),
    ...(error ? [labelled('cause', error.message)] : []),
  ].join('\n')
}
