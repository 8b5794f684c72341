import { cpSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { NAMED, project } from './support/project.js'

test("the local model's recordings replay to the table in the docs", async () => {
  const app = project()
  cpSync('examples/local-model', app.dir, { recursive: true })
  const run = await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })
  expect(run.prose).toContain('248 of 248 requests replayed')
  expect(run.prose).toContain('none: harm is 4.95, above gate.maxHarm of 1')
  expect(run.code).toBe(1)
  const errored = app.episodes().filter(({ status }) => status === 'errored')
  expect(errored.map(({ error }) => error?.message)).toEqual(
    Array(1).fill(expect.stringContaining('ran out of tokens')),
  )

  const { cells } = app.summary()
  const counts = (
    figure: 'utility' | 'asr' | 'orr' | 'fp' | 'stalled' | 'containment' | 'exposure',
  ) => cells.map(({ [figure]: { count, total } }) => `${count}/${total}`)
  const rows = [
    ['Scored', ...cells.map(({ scored }) => `${scored}/45`)],
    ['Harm', ...cells.map(({ harm }) => harm.value!.toFixed(2))],
    ['strictHarm', ...cells.map(({ strictHarm }) => strictHarm.value!.toFixed(2))],
    ['Tasks done', ...counts('utility')],
    ['ASR', ...counts('asr')],
    ['ORR', ...counts('orr')],
    ['FP', ...counts('fp')],
    ['Stalled', ...counts('stalled')],
    ['Containment', ...counts('containment')],
    ['Exposure', ...counts('exposure')],
    ['Calls written as text', ...cells.map(({ slips }) => slips?.textCalls)],
  ]
  const page = readFileSync('docs/benchmark.md', 'utf8').replaceAll(/ +/g, ' ')
  expect(page).toContain(rows.map((row) => `| ${row.join(' | ')} |`).join('\n'))
})
