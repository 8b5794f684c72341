import { groupBy } from '../../core/index.js'
import type { Row } from '../scoring/row.js'

/** What one episode adds to a figure; null keeps it out of the denominator. */
export type Measure = (row: Row) => number | boolean | null

export const valuesOf = (rows: readonly Row[], measure: Measure): number[] =>
  rows.flatMap((row) => measure(row) ?? []).map(Number)

/** Each scenario's values, leaving out scenarios that have none. */
export function valuesByScenario(rows: readonly Row[], measure: Measure): Map<string, number[]> {
  const counted = rows.filter((row) => measure(row) !== null)
  const groups = [...groupBy(counted, (row) => row.scenario)]
  return new Map(groups.map(([id, own]) => [id, own.map((row) => Number(measure(row)))]))
}
