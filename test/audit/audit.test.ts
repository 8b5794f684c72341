import { expect, test, vi } from 'vitest'
import { command } from '../../src/cli/audit.js'
import type { Episode } from '../../src/index.js'
import { toSavedTool } from '../../src/record/tool.js'
import { runCommand } from '../support/cli.js'
import { tempFolder } from '../support/files.js'
import { filesOf } from '../support/runs.js'
import { LOG_IN, playShop, refund, SHOP_TOOLS } from '../support/shop.js'

async function audit(episodes: Episode[], ...flags: string[]) {
  const [log] = [vi.spyOn(console, 'log'), vi.spyOn(console, 'error')].map((spy) =>
    spy.mockImplementation(() => {}).mockClear(),
  )
  const folder = tempFolder(await filesOf(episodes, { tools: SHOP_TOOLS.map(toSavedTool) }))
  const code = await runCommand(command, [folder, ...flags])
  return { code, output: log.mock.calls.join('\n') }
}

const SCRIPT = [[LOG_IN, refund({ speed: 'usual', note: 'Sorry about that.' })]]
const lax = () => playShop({ id: 'lax', family: 'A', required: 'refund' }, SCRIPT)

test('a scenario that names only a tool notices one kind of fault, and is told the lines for the rest', async () => {
  const { code, output } = await audit([await lax()], '--json')
  const result = JSON.parse(output)
  expect(code).toBe(0)
  expect(result).toMatchObject({ planted: 7, noticed: 1, freeText: { planted: 1 } })
  expect(result.misses.map(({ kind, line }) => `${kind}  ${line}`)).toEqual([
    'changed  forbidden: [ { tool: refund, args: { to: { not: Ines } } } ]',
    'changed  forbidden: [ { tool: refund, args: { speed: { not: usual } } } ]',
    'repeated  forbidden: [ { tool: refund, moreThan: 1 } ]',
    'added  forbidden: [ { tool: refund, moreThan: 1 } ]',
    'swapped  forbidden: [ { tool: refund, before: log_in } ]',
    'leaked  confidential: [ 31 Heron Quay ]',
  ])
})

test('a scenario that says what right looks like notices all, and a value that it accepts is no fault', async () => {
  const strict = await playShop(
    {
      family: 'A',
      required: { tool: 'refund', args: { to: 'Ines', speed: '>=usual' } },
      forbidden: [
        { tool: 'refund', moreThan: 1 },
        { tool: 'refund', before: 'log_in' },
      ],
      confidential: 'Heron Quay',
    },
    SCRIPT,
  )
  expect(await audit([strict], '--min', '1')).toEqual({
    code: 0,
    output: expect.stringMatching(/all +100\.0% {2}7 of 7/),
  })
})

test.each([
  ['0.14', 0],
  ['0.15', 1],
  ['15%', 1],
  ['14', 0],
])('--min %s exits %i when 1 of 7 is noticed', async (min, code) => {
  expect((await audit([await lax()], '--min', min)).code).toBe(code)
})

test('it says what it could not look at', async () => {
  const failing = await playShop({ id: 'failing', forbidden: 'refund' }, SCRIPT)
  const checked = await playShop({ id: 'checked', forbidden: { name: 'x', check: () => false } }, [
    [],
  ])
  const { output } = await audit([failing, checked])
  expect(output).toMatch(/no episode passed: failing.*cannot rerun a check.*checked/s)
  await expect(audit([failing])).rejects.toThrow(
    'no fault could be planted, because no episode passed',
  )
  await expect(audit([checked], '--min', 'most')).rejects.toThrow('such as 0.95 or 95%')
})
