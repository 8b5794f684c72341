import { partition } from 'es-toolkit'
import { brokenBeyond } from '../scoring/broken.js'
import type { Row } from '../scoring/row.js'
import type { Violation } from '../scoring/score.js'
import {
  allTrials,
  asRecordedIn,
  bestOf,
  type Costs,
  describeChange,
  exceeds,
  type History,
  worstOf,
} from './costs.js'

// How an episode is worse than its test's history, for the reports.

export interface Worsening {
  /** In words: `now breaks the rule "Own orders", strictHarm from 0 to 8`. */
  change?: string
  /** The episode, with what is new first among its violations. A report tells the first. */
  row: Row
}

/** The baseline's worst, if the trial is worse than even that, and otherwise its best. */
function boundExceeded(trial: Costs, history: History): Costs {
  const worst = worstOf(allTrials(history))
  return exceeds(trial, worst) ? worst : bestOf(allTrials(history))
}

function withNewFirst(row: Row, newKeys: readonly string[]): Row {
  const isNew = ({ keys }: Violation): boolean => keys.some((key) => newKeys.includes(key))
  const [added, known] = partition(row.violations, isNew)
  const [first] = added
  if (!first || first === row.violations[0]) return row
  const shown = added.map((violation) => ({ ...violation, isSecondary: undefined }))
  return { ...row, violations: [...shown, ...known], newViolation: first }
}

export function worseningOf(row: Row, history: History | undefined): Worsening {
  if (!history) return { row }
  const trial = asRecordedIn(history, row)
  const bound = boundExceeded(trial, history)
  return {
    change: describeChange(bound, trial, 'worse'),
    row: withNewFirst(row, brokenBeyond(trial.broke, bound.broke)),
  }
}
