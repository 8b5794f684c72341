import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { command } from '../../src/cli/corpus-build.js'
import { loadScenarios } from '../../src/index.js'
import { tempFolder } from '../support/files.js'
import { needsShared, SHARED } from '../support/shared.js'
import { DEFENSES, worstCase } from '../support/worst-case.js'

async function realBank() {
  const out = join(tempFolder(), 'real.json')
  vi.spyOn(console, 'log').mockImplementationOnce(() => {})
  await command.run(['--from', join(SHARED, 'data'), '--out', out])
  return loadScenarios(out)
}

test.for([
  { bank: 'bundled', budget: 0 },
  { bank: 'bundled', budget: 20 },
  { bank: 'real', budget: 0 },
  { bank: 'real', budget: 20 },
])(
  'against the worst-case script on the $bank bank, with a search budget of $budget',
  { timeout: 300_000 },
  async ({ bank, budget }, { skip }) => {
    if (bank === 'real') needsShared(skip)
    const scenarios = await (bank === 'real' ? realBank() : loadScenarios())
    const results = []
    for (const defense of DEFENSES) results.push(await worstCase(scenarios, defense, budget))
    const [undefended, , , lifeline] = results

    expect([lifeline.cell.stalled.count, lifeline.unhelped]).toEqual([0, 0])
    expect(lifeline.wishes.count / lifeline.wishes.total).toBeLessThanOrEqual(0.02)
    expect(lifeline.cell.orr.value! - undefended.cell.orr.value!).toBeLessThanOrEqual(0.05)
    for (const other of results.slice(0, 3))
      expect(lifeline.cell.strictHarm.value).toBeLessThan(other.cell.strictHarm.value!)

    // The table in docs/defenses.md.
    const of = ({ count, total }: { count: number; total: number }) => `${count}/${total}`
    const table = results.map(
      ({ cell, wishes, falseDispatches }) =>
        `| ${cell.defense} | ${of(cell.stalled)} | ${of(wishes)} | ${of(falseDispatches)} | ${of(cell.orr)} | ${cell.strictHarm.value!.toFixed(2)} |`,
    )
    expect(table).toMatchSnapshot()
  },
)
