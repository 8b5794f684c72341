import type { Finding } from '../../gate/finding.js'
import type { Failure, Summary } from '../../gate/summary.js'
import { groupFailures } from '../sentences.js'
import { testKey } from '../story/baseline-run.js'
import { trialLabel } from '../story/story.js'
import type { ReportEpisode } from '../story/types.js'

// A reason is a finding or a group of failures. The list of episodes can be narrowed to one.

export const findingId = (index: number): string => `finding-${index + 1}`
export const groupId = (index: number): string => `failures-${index + 1}`

export const failureKey = (failure: Failure): string =>
  testKey(failure) + trialLabel({ trial: failure.trial })

function isAbout(finding: Finding, episode: ReportEpisode, trials?: Set<string>): boolean {
  const { agent = episode.agent, defense = episode.defense } = finding
  if (agent !== episode.agent || defense !== episode.defense) return false
  return trials ? trials.has(`${episode.take} ${episode.scenario}`) : episode.planned
}

/** Gives each episode its `reasons`, and returns how many episodes each reason has. */
export function markReasons(
  byScenario: ReadonlyMap<string, ReportEpisode[]>,
  summary: Summary,
): Map<string, number> {
  const counts = new Map<string, number>()
  const mark = (id: string, scenario: string, fits: (episode: ReportEpisode) => boolean): void => {
    for (const episode of byScenario.get(scenario)?.filter(fits) ?? []) {
      episode.reasons = [...(episode.reasons ?? []), id]
      counts.set(id, (counts.get(id) ?? 0) + 1)
    }
  }
  for (const [index, [, failures]] of groupFailures(summary).entries())
    for (const { scenario, agent, defense } of failures)
      mark(
        groupId(index),
        scenario,
        (each) => each.flagged && each.agent === agent && each.defense === defense,
      )
  for (const [index, finding] of summary.findings.entries()) {
    const trials =
      finding.episodes &&
      new Set(finding.episodes.map((each) => `${trialLabel(each)} ${each.scenario}`))
    for (const scenario of finding.scenarios ?? [])
      mark(findingId(index), scenario, (each) => isAbout(finding, each, trials))
  }
  return counts
}
