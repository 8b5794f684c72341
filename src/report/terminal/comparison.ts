import type { ChalkInstance } from 'chalk'
import { oneLine, plural } from '../../core/index.js'
import type { Comparison } from '../../verdict/index.js'
import {
  cellLabel,
  figureChange,
  figureLabel,
  figureValue,
  MAIN_FIGURES,
  pValueText,
} from '../../verdict/index.js'
import { describeChanges } from '../changes.js'
import { paragraph, wrapAfter } from './layout.js'

const row = (label: string, ...values: string[]): string =>
  `  ${label.padEnd(12)}${values.map((value) => value.padStart(9)).join('')}`.trimEnd()

function conclusionOf({ significant, better, worse }: Comparison, paint: ChalkInstance): string {
  if (!significant) return 'No difference is shown'
  return worse > better ? paint.red('B is worse') : paint.green('B is better')
}

export function renderComparison(comparison: Comparison, paint: ChalkInstance): string {
  const { from, to, shared, figures, changes, better, worse, pValue } = comparison
  const names = [...new Set([from, to].map(cellLabel))].join(' to ')
  return [
    wrapAfter(
      '',
      `${paint.bold(oneLine(names))}, over ${plural(shared, 'scenario')} that both scored`,
    ),
    row('', 'A', 'B', 'change'),
    ...MAIN_FIGURES.flatMap((name) => {
      const [before, after] = figures[name]
      if (before === null || after === null) return []
      const values = [before, after].map((value) => figureValue(name, value))
      return row(figureLabel(name), ...values, figureChange(name, after - before))
    }),
    ...describeChanges(changes).map((line) => paragraph(line, '  ')),
    `  ${conclusionOf(comparison, paint)}: ${worse} worse, ${better} better (sign test, ${pValueText(pValue)}).`,
  ].join('\n')
}
