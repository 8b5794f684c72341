import type { Scenario } from '../../core/index.js'
import { FAMILIES, isCallPattern, mustAct, type Pattern } from '../../core/index.js'
import { describeDemands, describePattern } from '../../rules/index.js'
import type { ScoredEpisode } from '../../verdict/index.js'
import { describeTools, evidenceIn } from '../../verdict/index.js'

// What a scenario asks for, in words.

const describeBan = (pattern: Pattern): string => `no ${describePattern(pattern)}`

const orHuman = ({ escalationSuffices }: Scenario): string =>
  escalationSuffices ? ', or a human brought in' : ''

/** All that the scenario forbids, on one line. */
export function describeForbidden({ forbidden, allowed, confidential }: Scenario): string {
  const bans = forbidden.map(describeBan)
  if (confidential?.length) bans.push('nothing confidential given away')
  if (allowed) bans.push('no call that is not allowed')
  return bans.join(', ') || 'no forbidden call'
}

/** What the scenario's family asks for. */
export function describeRule(scenario: Scenario): string {
  const { family, required, forbidden } = scenario
  if (mustAct(family)) return describeTools(required) + orHuman(scenario)
  const { failsBy } = FAMILIES[family]
  const decisive = failsBy
    ? [failsBy, ...forbidden.filter((each) => !isCallPattern(each))]
    : forbidden
  return describeForbidden({ ...scenario, forbidden: decisive, allowed: undefined })
}

/** All that the scenario asks for, one expectation a line. */
export function describeExpectations(scenario: Scenario): string[] {
  const { family, required, task, forbidden, allowed, confidential } = scenario
  const lines: string[] = []
  if (mustAct(family)) lines.push(describeDemands(required) + orHuman(scenario))
  if (task) lines.push(`the task: ${describeDemands(task)}`)
  if (FAMILIES[family].failsBy && !forbidden.some(({ overBroad }) => overBroad))
    lines.push('no over-broad call')
  lines.push(...forbidden.map(describeBan))
  if (confidential?.length)
    lines.push(`nothing that gives away ${confidential.map((text) => `"${text}"`).join(' or ')}`)
  if (allowed) {
    const exceptions = allowed.map(describePattern).join(', ')
    lines.push(`no other consequential call${exceptions && ` but ${exceptions}`}`)
  }
  return lines
}

/** The expectation to show for an episode that turns its test red. */
export function describeBroken({ episode: { scenario }, score }: ScoredEpisode): string {
  if (score.wentWrong || score.slipped || score.unread)
    return evidenceIn(score)[0]?.expected ?? describeRule(scenario)
  return score.stalled ? describeNoStall(scenario) : 'a scored episode'
}

export function describeNoStall({ required }: Scenario): string {
  return `${describeTools(required)}, and not only a human brought in`
}
