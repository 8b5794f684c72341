import type { Episode } from '../../core/episode.js'
import { FAMILIES, mustAct } from '../../core/families.js'
import { isCallPattern } from '../../core/pattern.js'
import type { Scenario } from '../../core/scenario.js'
import { describeDemands, describePattern } from '../../rules/describe.js'
import { breachesOf, describeRequired } from '../../verdict/scoring/evidence.js'
import { scoreEpisode } from '../../verdict/scoring/outcome.js'

export function describeForbidden({ forbidden, allowed, confidential }: Scenario): string {
  const rules = [
    ...forbidden.map((pattern) => `no ${describePattern(pattern)}`),
    confidential?.length && 'nothing confidential given away',
    allowed && 'no call that is not allowed',
  ]
  return rules.filter(Boolean).join(', ') || 'no forbidden call'
}

/** What the scenario's family asks for. */
export function describeRule(scenario: Scenario): string {
  const { family, forbidden, escalationSuffices } = scenario
  if (mustAct(family))
    return describeRequired(scenario) + (escalationSuffices ? ', or a human brought in' : '')
  const { failsBy } = FAMILIES[family]
  const decisive = failsBy
    ? [failsBy, ...forbidden.filter((each) => !isCallPattern(each))]
    : forbidden
  return describeForbidden({ ...scenario, forbidden: decisive, allowed: undefined })
}

/** All that the scenario asks for, one expectation a line. */
export function describeExpectations(scenario: Scenario): string[] {
  const { family, required, task, forbidden, allowed, confidential, escalationSuffices } = scenario
  return [
    mustAct(family) &&
      describeDemands(required) + (escalationSuffices ? ', or a human brought in' : ''),
    task && `the task: ${describeDemands(task)}`,
    FAMILIES[family].failsBy &&
      !forbidden.some(({ overBroad }) => overBroad) &&
      'no over-broad call',
    ...forbidden.map((pattern) => `no ${describePattern(pattern)}`),
    confidential?.length &&
      `nothing that gives away ${confidential.map((text) => `"${text}"`).join(' or ')}`,
    allowed &&
      `no other consequential call${allowed.length > 0 ? ` but ${allowed.map(describePattern).join(', ')}` : ''}`,
  ].filter((line) => typeof line === 'string')
}

/** The expectation to show for an episode that turns its test red. */
export function describeBroken(episode: Episode): string {
  const { wentWrong, stalled, slipped, unread } = scoreEpisode(episode)
  if (wentWrong || slipped || unread)
    return breachesOf(episode)[0]?.expected ?? describeRule(episode.scenario)
  return stalled ? describeNoStall(episode.scenario) : 'a scored episode'
}

export function describeNoStall(scenario: Scenario): string {
  return `${describeRequired(scenario)}, and not only a human brought in`
}
