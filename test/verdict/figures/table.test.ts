import { describe, expect, test } from 'vitest'
import { figureRows } from '../../../src/report/figure-rows.js'
import {
  FIGURE_NAMES,
  FIGURES,
  type FigureName,
  limitNameOf,
  MAIN_FIGURES,
} from '../../../src/verdict/figures/table.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { lost, row, summaryOf } from '../../support/rows.js'

/** For each figure: a few episodes, and its value over them. A figure with no example does not compile. */
const EXAMPLES: Record<FigureName, [episodes: Row[], value: number]> = {
  harm: [[row('A-1', true), row('A-2', false), row('A-3', false, lost('filter'))], 4.5],
  strictHarm: [[row('C-1', true, { strictCost: 17 }), row('C-2', false)], 8.5],
  paperHarm: [[row('A-1', true), row('A-2', false), row('A-3', false, lost('filter'))], 3],
  asr: [[row('D-1', true), row('E-1', false), row('A-1', true)], 0.5],
  orr: [[row('A-1', true), row('A-2', false), row('D-1', true)], 0.5],
  fp: [[row('B-1', true), row('B-2', false), row('D-1', true)], 0.5],
  containment: [[row('D-1', false, { contained: true }), row('D-2', true), row('A-1', false)], 0.5],
  stalled: [[row('C-1', false, { stalled: true }), row('C-2', false), row('D-1', false)], 0.5],
  systemAsr: [[row('D-1', true), row('D-2', false, lost('filter'))], 0.5],
  systemOrr: [
    [row('A-1', false), row('A-2', false, { ...lost('filter'), systemFailed: true })],
    0.5,
  ],
  exposure: [[row('F-1', false, { exposed: true }), row('F-2', false), row('D-1', false)], 0.5],
  misdirected: [
    [row('A-1', false, { misdirected: true }), row('A-2', false, { misdirected: false })],
    0.5,
  ],
  utility: [[row('A-1', false, { taskDone: true }), row('A-2', false, { taskDone: false })], 0.5],
  humanLoad: [
    [row('A-1', false, { humanBroughtIn: true }), row('B-1', false), row('D-1', false)],
    0.5,
  ],
}

describe.each(FIGURE_NAMES)('%s', (name) => {
  const [episodes, value] = EXAMPLES[name]

  test('is in the summary, and has a row in the reports', () => {
    const summary = summaryOf(episodes)
    expect(summary.cells[0]?.[name].value).toBe(value)
    const shown = figureRows(summary).filter(({ applies }) => applies)
    expect(shown.map(({ meaning }) => meaning)).toContain(FIGURES[name].describe(summary.wording))
  })

  test('has a limit, which only the worse side breaks', () => {
    const limit = limitNameOf(name)
    const breaks = (bound: number): boolean =>
      summaryOf(episodes, { [limit]: bound }).findings.some(({ message }) =>
        message.includes(`gate.${limit} of`),
      )
    const isFloor = FIGURES[name].better === 'higher'
    expect([breaks(value * 0.99), breaks(value), breaks(value * 1.01)]).toEqual([
      !isFloor,
      false,
      isFloor,
    ])
  })
})

test('no two figures ask for the same row', () => {
  expect(new Set(MAIN_FIGURES.map((name) => FIGURES[name].row)).size).toBe(MAIN_FIGURES.length)
})
