import type { Baseline } from '../../../src/core/stored/baseline.js'
import { buildBaseline } from '../../../src/verdict/baseline/build.js'
import { splitIntoCells } from '../../../src/verdict/figures/cell.js'
import type { RunPlan } from '../../../src/verdict/gate/plan.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { row, summaryOf } from '../../support/rows.js'

export const MINE = [{ agent: 'mine', defense: 'none' }]

/** Gives each scenario a hash of its own, as real ones have. */
export const hashed = (all: Row[]) =>
  all.map((each) => (each.scenarioHash === 'h' ? { ...each, scenarioHash: each.scenario } : each))

export const baselineOf = (all: Row[]) => buildBaseline(splitIntoCells(hashed(all), MINE), 5)

/** "..x.." is five trials of which the third failed. */
export const trials = (id: string, pattern: string, extra: Partial<Row> = {}) =>
  pattern.split('').map((mark, index) => row(id, mark === 'x', { trial: index + 1, ...extra }))

export const reruns = (id: string, pattern: string, extra: Partial<Row> = {}) =>
  trials(id, pattern, extra).map((each) => ({ ...each, trial: 1, rerun: each.trial }))

export function judged(
  before: Row[] | Baseline,
  now: Row[],
  gate = {},
  coverage = {},
  plan: Partial<RunPlan> = {},
) {
  const baseline = Array.isArray(before) ? baselineOf(before) : before
  const reference = { source: 'base.json', baseline }
  const summary = summaryOf(hashed(now), gate, coverage, { reference, ...plan })
  return {
    ...summary,
    said: `${summary.verdict}: ${summary.findings.map(({ message }) => message).join(' | ')}`,
  }
}
