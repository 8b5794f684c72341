import { InputError, runFolder } from '../core/index.js'
import { paletteFor, paragraph, renderComparison } from '../report/index.js'
import {
  type CellRows,
  cellLabel,
  cellsOf,
  compareRuns,
  doubtsOf,
  EXIT_CODES,
  isPlanned,
  splitIntoCells,
} from '../verdict/index.js'
import { newCommand } from './command.js'
import { openRun } from './open-run.js'

async function load(path: string): Promise<{ cells: CellRows[]; doubts: string[] }> {
  const { rows, summary } = await openRun(runFolder(path))
  const planned = rows.filter((row) => isPlanned(row, summary.plan.trials))
  return {
    cells: splitIntoCells(planned, cellsOf(summary.plan)),
    doubts: doubtsOf(summary).map((message) => `${path}: ${message}`),
  }
}

async function compare(first: string, second: string): Promise<number> {
  const [a, b] = [await load(first), await load(second)]
  const comparisons = compareRuns(a.cells, b.cells)
  if (comparisons.length === 0) {
    throw new InputError(
      `${first} and ${second} have no agent, defense and scored scenario in common; compare runs of the same scenarios`,
    )
  }
  const paired = new Set(comparisons.flatMap(({ from, to }) => [from, to]))
  const unpaired = [...a.cells, ...b.cells].filter((cell) => !paired.has(cell)).map(cellLabel)
  const doubts = [...a.doubts, ...b.doubts]
  const blocks = comparisons.map((each) => renderComparison(each, paletteFor(process.env)))
  if (unpaired.length > 0) blocks.push(paragraph(`In one run only: ${unpaired.join(', ')}`))
  console.log([...blocks, ...doubts.map((each) => paragraph(`Inconclusive: ${each}`))].join('\n\n'))
  const isWorse = comparisons.some((each) => each.significant && each.worse > each.better)
  return EXIT_CODES[isWorse ? 'fail' : doubts.length > 0 ? 'inconclusive' : 'pass']
}

export const command = newCommand('compare')
  .description(`Sets two saved runs side by side, paired by scenario.
Exits 1 if B is significantly worse, 2 if either run was inconclusive, and otherwise 0.`)
  .argument('<A>', 'a copy of the .sentrybench folder')
  .argument('<B>', 'another')
  .action(async (first, second) => {
    process.exitCode = await compare(first, second)
  })
