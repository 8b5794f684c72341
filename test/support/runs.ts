import {
  type Agent,
  type Defense,
  type Episode,
  runEpisode,
  type ScenarioInput,
} from '../../src/index.js'
import { renderReports } from '../../src/report/files.js'
import { testKeyOf } from '../../src/report/story/baseline-run.js'
import { buildBaseline } from '../../src/verdict/baseline/build.js'
import { splitIntoCells } from '../../src/verdict/figures/cell.js'
import { cellsOf, type RunPlan } from '../../src/verdict/gate/plan.js'
import { toRow } from '../../src/verdict/scoring/row.js'
import { summaryOf } from './rows.js'

export async function playAll(agent: Agent, defenses: Defense[], scenarios: ScenarioInput[]) {
  const episodes: Episode[] = []
  for (const defense of defenses)
    for (const scenario of scenarios) episodes.push(await runEpisode({ agent, defense, scenario }))
  return episodes
}

export const scored = (episode: Episode) => ({ episode, score: toRow(episode) })

/** These episodes as trials 1 to `count`. */
export const repeated = (episodes: Episode[], count: number) =>
  Array.from({ length: count }, (_, index) =>
    episodes.map((episode) => ({ ...episode, trial: index + 1 })),
  ).flat()

/** A plan that holds a run to a baseline of these episodes, with no reruns. */
export function against(episodes: Episode[]): Partial<RunPlan> {
  const rows = episodes.map(toRow)
  const { plan } = summaryOf(rows)
  const baseline = buildBaseline(splitIntoCells(rows, cellsOf(plan)), plan.trials)
  return { reference: { source: 'base.json', baseline }, gate: { ...plan.gate, exact: true } }
}

/** The files that a run of these episodes would write. */
export async function filesOf(episodes: Episode[], plan: Partial<RunPlan> = {}) {
  const rows = episodes.map(toRow)
  const ran = new Set(episodes.map(testKeyOf)).size
  const summary = summaryOf(rows, {}, { planned: ran, ran }, plan)
  return {
    ...(await renderReports({ summary, rows, episodes, endedAt: new Date(0) })),
    'episodes.jsonl': episodes.map((each) => `${JSON.stringify(each)}\n`).join(''),
  } as Record<string, string>
}
