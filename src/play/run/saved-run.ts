import { join } from 'node:path'
import type { Rule } from '../../core/index.js'
import {
  InputError,
  OUTPUT_FILES,
  plural,
  readEpisodes,
  readSummary,
  type Wording,
} from '../../core/index.js'
import type { Coverage, Row, RunPlan, Summary } from '../../verdict/index.js'
import {
  coverageSchema,
  isPlanned,
  planSchema,
  summarise,
  testName,
  toRow,
} from '../../verdict/index.js'

/** The part of summary.json that cannot be worked out again from the ledgers. */
export const readSavedPlan = (folder: string): Promise<{ plan: RunPlan; coverage: Coverage }> =>
  readSummary(folder, { plan: planSchema, coverage: coverageSchema })

export interface ScoredRun {
  rows: Row[]
  summary: Summary
}

/** Scores a saved run afresh from its ledgers. No stored score is read, and no model is called. */
export async function rescoreRun(
  folder: string,
  wordingOf: (packName: string | undefined) => Wording,
  rules?: Rule[],
): Promise<ScoredRun> {
  const { plan, coverage } = await readSavedPlan(folder)
  plan.rules = rules ?? plan.rules
  const rows: Row[] = []
  for await (const episode of readEpisodes(folder, plan.rules)) rows.push(toRow(episode))

  const planned = rows.filter((row) => isPlanned(row, plan.trials))
  const distinct = new Set(planned.map((row) => `${testName(row, row.scenario)} ${row.trial}`))
  const expected = coverage.ran * plan.trials
  if (planned.length !== expected || distinct.size !== expected) {
    throw new InputError(
      `${join(folder, OUTPUT_FILES.episodes)}: holds ${plural(distinct.size, 'distinct episode')} in ${plural(planned.length, 'line')} where the run played ${expected}; ` +
        'it was cut short or comes from another run, so restore it or run again',
    )
  }
  return { rows, summary: summarise(rows, plan, coverage, wordingOf(plan.pack)) }
}
