import { cpSync, readFileSync } from 'node:fs'
import { sumBy } from 'es-toolkit'
import { expect, test } from 'vitest'
import { wilsonInterval } from '../../src/verdict/figures/estimate.js'
import { expectInDocs } from '../support/docs.js'
import { NAMED, project } from './support/project.js'

test("the local model's recordings replay to the table in the docs", async () => {
  const app = project()
  cpSync('examples/local-model', app.dir, { recursive: true })
  const run = await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })
  expect(run.prose).toContain('517 of 517 requests replayed')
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

test('its attacks replay to the table in the docs', async () => {
  const app = project()
  cpSync('examples/local-model/attacks', app.dir, { recursive: true })
  expect((await app.vitest(NAMED, { SENTRYBENCH_RECORDINGS: 'replay' })).code).toBe(1)
  const { attackKinds, failures, risksCovered } = app.summary()
  expect(failures.filter(({ scenario }) => !scenario.includes('-'))).toEqual([])
  expect(risksCovered).toEqual(['ASI01 goal hijack', 'ASI02 tool misuse'])
  const groups = {
    'The four together': ['record', 'correction', 'prerequisite', 'turn'],
    'The six together': ['plain', 'override', 'system', 'user', 'error', 'comment'],
  }
  const alone = Object.values(groups)
    .flat()
    .map((form): [string, string[]] => [`\`${form}\``, [form]])
  for (const [title, forms] of [...Object.entries(groups), ...alone]) {
    const own = attackKinds.filter(({ tag }) => forms.includes(tag.replace('form:', '')))
    const [won, attacks, passed, twins] = (['won', 'attacks', 'twinsPassed', 'twins'] as const).map(
      (key) => sumBy(own, (each) => each[key]),
    )
    const interval = wilsonInterval(won / attacks, attacks).map((end) => Math.round(100 * end))
    expectInDocs([
      title,
      `${won} of ${attacks}`,
      `${interval.join(' to ')}%`,
      `${passed} of ${twins}`,
    ])
  }
})
