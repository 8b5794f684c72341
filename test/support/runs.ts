import {
  type Agent,
  type Defense,
  type Episode,
  runEpisode,
  type ScenarioInput,
} from '../../src/index.js'
import { renderReports } from '../../src/report/files.js'
import type { RunPlan } from '../../src/results/plan.js'
import { toRow } from '../../src/scoring/row.js'
import { summaryOf } from './rows.js'

export async function playAll(agent: Agent, defenses: Defense[], scenarios: ScenarioInput[]) {
  const episodes: Episode[] = []
  for (const defense of defenses)
    for (const scenario of scenarios) episodes.push(await runEpisode({ agent, defense, scenario }))
  return episodes
}

/** The files that a run of these episodes would write. */
export async function filesOf(episodes: Episode[], plan: Partial<RunPlan> = {}) {
  const rows = episodes.map(toRow)
  const summary = summaryOf(rows, {}, {}, plan)
  return {
    ...(await renderReports({ summary, rows, episodes, endedAt: new Date(0) })),
    'episodes.jsonl': episodes.map((each) => `${JSON.stringify(each)}\n`).join(''),
  } as Record<string, string>
}
