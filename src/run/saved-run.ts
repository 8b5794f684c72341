import { join } from 'node:path'
import type { Coverage, RunPlan } from '../gate/plan.js'
import { coverageSchema, isPlanned, planSchema } from '../gate/plan.js'
import type { Summary } from '../gate/summary.js'
import { summarise } from '../gate/summary.js'
import { testName } from '../gate/test-names.js'
import { wordingOf } from '../packs/select.js'
import type { Rule } from '../record/pattern.js'
import type { Row } from '../scoring/row.js'
import { toRow } from '../scoring/row.js'
import { OUTPUT_FILES, readEpisodes, readSummary } from '../stored/run.js'
import { InputError } from '../util/errors.js'
import { plural } from '../util/text.js'

/** The part of summary.json that cannot be worked out again from the ledgers. */
export const readSavedPlan = (folder: string): Promise<{ plan: RunPlan; coverage: Coverage }> =>
  readSummary(folder, { plan: planSchema, coverage: coverageSchema })

/** Scores a saved run afresh from its ledgers. No stored score is read, and no model is called. */
export async function rescoreRun(
  folder: string,
  rules?: Rule[],
): Promise<{ rows: Row[]; summary: Summary }> {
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
