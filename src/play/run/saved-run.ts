import { join } from 'node:path'
import { type Wording } from '../../core/pack.js'
import type { Rule } from '../../core/pattern.js'
import { OUTPUT_FILES, readEpisodes, readSummary } from '../../core/stored/run.js'
import { InputError } from '../../core/util/errors.js'
import { plural } from '../../core/util/text.js'
import type { Coverage, RunPlan } from '../../verdict/gate/plan.js'
import { coverageSchema, isPlanned, planSchema } from '../../verdict/gate/plan.js'
import type { Summary } from '../../verdict/gate/summary.js'
import { summarise } from '../../verdict/gate/summary.js'
import { testName } from '../../verdict/gate/test-names.js'
import type { Row } from '../../verdict/scoring/row.js'
import { toRow } from '../../verdict/scoring/row.js'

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
