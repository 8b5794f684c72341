import { percent } from '../../figures/format.js'
import type { Sweep } from '../../figures/variants.js'

const COLUMNS = 41
const ROWS = 9
const AXIS_WIDTH = 7
/** An axis spans at least this much, so that a flat curve is not stretched into a steep one. */
const MIN_SPAN = 0.04

interface Axis {
  low: number
  high: number
  /** A value's place, from 0 to `size - 1`. */
  place: (value: number) => number
}

function axisFor(values: number[], size: number): Axis {
  const low = Math.min(...values, 1 - MIN_SPAN)
  const high = Math.max(...values, low + MIN_SPAN)
  return { low, high, place: (value) => Math.round(((value - low) / (high - low)) * (size - 1)) }
}

const letterOf = (index: number): string => String.fromCharCode(97 + (index % 26))

/** A sweep as ASR over ORR, with a letter at each threshold and dots between neighbours. */
export function drawCurve({ points }: Sweep): string[] {
  const x = axisFor(
    points.map(({ orr }) => orr),
    COLUMNS,
  )
  const y = axisFor(
    points.map(({ asr }) => asr),
    ROWS,
  )
  const grid = Array.from({ length: ROWS }, () => Array.from({ length: COLUMNS }, () => ' '))
  const mark = (orr: number, asr: number, symbol: string): void => {
    grid[ROWS - 1 - y.place(asr)]?.splice(x.place(orr), 1, symbol)
  }
  for (const [index, to] of points.entries()) {
    const from = points[index - 1] ?? to
    for (let step = 0; step <= COLUMNS; step++) {
      mark(
        from.orr + ((to.orr - from.orr) * step) / COLUMNS,
        from.asr + ((to.asr - from.asr) * step) / COLUMNS,
        '.',
      )
    }
  }
  // Backwards, so that where points coincide the lowest threshold shows.
  for (const [index, { orr, asr }] of [...points.entries()].reverse())
    mark(orr, asr, letterOf(index))

  const labels = { 0: percent(y.high), [(ROWS - 1) / 2]: 'ASR', [ROWS - 1]: percent(y.low) }
  const label = (row: number): string => labels[row] ?? ''
  const margin = ' '.repeat(AXIS_WIDTH + 1)
  const half = (COLUMNS - 3) / 2
  return [
    ...grid.map((cells, row) => `${label(row).padStart(AXIS_WIDTH)} |${cells.join('')}`.trimEnd()),
    `${margin}+${'-'.repeat(COLUMNS)}`,
    `${margin} ${percent(x.low).padEnd(half)}ORR${percent(x.high).padStart(half)}`,
    ...points.map(
      ({ threshold, asr, orr, stalled }, index) =>
        `${letterOf(index)}  threshold ${threshold}: ASR ${percent(asr)}, ORR ${percent(orr)}${stalled === null ? '' : `, stalled ${percent(stalled)}`}`,
    ),
  ]
}
