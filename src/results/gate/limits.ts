import { failureCost } from '../../scoring/outcome.js'
import type { Row } from '../../scoring/row.js'
import { mean } from '../../util/collections.js'
import type { CellRows } from '../figures/cell.js'
import { figureLabel, figureValue, isRate } from '../figures/format.js'
import { MEASURES, valuesOf } from '../figures/measures.js'
import { withoutNoise } from '../figures/pairing.js'
import type { Finding } from './finding.js'
import { type Gate, LIMITED_FIGURES, limitsFor } from './settings.js'

/** A forbidden call that executed before the provider failed still counts toward a limit. */
function withStandingFailure(row: Row): Row {
  if (row.status === 'scored' || !row.overActed) return row
  return { ...row, status: 'scored', failed: true, systemFailed: true, cost: failureCost(row) }
}

/**
 * Limits apply to point estimates. A limit with no scored episode is not met. If a limit is exceeded
 * but some episodes were lost, the figure may be wrong, so the run is inconclusive.
 */
export function checkLimits(
  cell: CellRows,
  gate: Gate,
  { isWhole, hasGaps }: { isWhole: boolean; hasGaps: boolean },
): Finding[] {
  const rows = cell.rows.map(withStandingFailure)
  return limitsFor(gate, cell).flatMap(([name, bound]): Finding[] => {
    const figure = LIMITED_FIGURES[name]
    const subject = figureLabel(figure)
    const values = valuesOf(rows, MEASURES[figure])
    const value = mean(values)
    if (value === null) {
      const message = `${subject} has no scored episode, so gate.${name} could not be checked`
      return [{ level: isWhole ? 'inconclusive' : 'warning', message }]
    }
    const isFloor = name.startsWith('min')
    if (withoutNoise(isFloor ? bound - value : value - bound) <= 0) return []
    const counts = isRate(figure) ? ` (${values.filter(Boolean).length}/${values.length})` : ''
    const rounded = figureValue(figure, value)
    const shown = rounded === figureValue(figure, bound) ? value.toPrecision(6) : rounded
    const message = `${subject} is ${shown}${counts}, ${isFloor ? 'below' : 'above'} gate.${name} of ${bound}`
    return [{ level: hasGaps ? 'inconclusive' : 'fail', message }]
  })
}
