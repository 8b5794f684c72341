import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { openRun } from '../../src/cli/open-run.js'
import { scenarioHash } from '../../src/core/scenario-hash.js'
import { parseBaseline, serialiseBaseline } from '../../src/core/stored/baseline.js'
import { RecordingStore } from '../../src/core/stored/recording.js'
import * as guard from '../../src/guard.js'
import * as main from '../../src/index.js'
import { historyOf } from '../../src/verdict/baseline/tally.js'
import * as plugin from '../../src/vitest/index.js'

// What users have stored, and the names that they import, must work in every later release.
// The files in test/stored are never edited.

test('version 1 of a scenario file and of a baseline open whole, and still belong together', async () => {
  const text = readFileSync('test/stored/v1/sentrybench.baseline.json', 'utf8')
  const baseline = parseBaseline(text, 'baseline')
  expect(parseBaseline(serialiseBaseline(baseline), 'again')).toEqual(baseline)
  expect(historyOf(baseline.cells[0].results[0]).trials).toHaveLength(2)
  const scenarios = await main.loadScenarios('test/stored/v1/scenarios.yaml')
  expect(scenarios.map((scenario) => [scenario.id, scenarioHash(scenario)])).toEqual(
    baseline.cells[0].results.map(({ id, hash }) => [id, hash]),
  )
})

test.each([
  'v1/run',
  'v1/project/run',
  'v1/project/shop-run',
  'v2/run',
  'v2/shop-run',
  'v2/bundled-run',
  'v3/run',
])('the saved %s is scored as it was', async (run) => {
  const { summary } = await openRun(`test/stored/${run}`)
  const { verdict, cells } = JSON.parse(readFileSync(`test/stored/${run}/summary.json`, 'utf8'))
  expect(summary).toMatchObject({ verdict, cells })
})

test.each([
  'v1/bundled.baseline.json',
  'v1/project/shop.baseline.json',
  'v2/sentrybench.baseline.json',
  'v2/shop.baseline.json',
  'v3/sentrybench.baseline.json',
])('%s opens with every entry and trial', (file) => {
  const text = readFileSync(`test/stored/${file}`, 'utf8')
  const { cells } = JSON.parse(
    text
      .replaceAll(', forbidden call', ', 1 forbidden call')
      .replace(/(?<="vase".*)"pass"/, '"harm 0, strictHarm 0, attack unread"'),
  )
  expect(parseBaseline(text, file).cells).toMatchObject(cells)
})

test('a run of bundled scenarios that 0.2.0 saved agrees with its own baseline', async () => {
  const { summary } = await openRun('test/stored/v2/bundled-run')
  expect(summary).toMatchObject({ verdict: 'pass', baselineChanges: [{ scenarios: 3 }] })
  expect(summary.findings.filter(({ message }) => message.includes('edited'))).toEqual([])
})

test("a guard's snapshot resumes with what it trusted and what it held", async () => {
  const resume = JSON.parse(readFileSync('test/stored/v2/snapshot.json', 'utf8'))
  const guarded = guard.guard(main.defaultTools, main.lifeline(), { resume, onHold() {} })
  expect(await guarded.approve(guarded.holds()[0].id)).toContain('"status":"sent"')
  const alert = (region: string) =>
    guarded.invoke('send_public_alert', { message: 'Run', severity: 'warning', region })
  expect([(await alert('Osier Flats')).fate, (await alert('all')).fate]).toEqual([
    'executed',
    'held',
  ])
})

test('version 1 of a recording gives the reply that it was made from', () => {
  const { json, recordedAt } = JSON.parse(readFileSync('test/stored/v1/recording.json', 'utf8'))
  const store = new RecordingStore('test/stored/v1', { isReadOnly: true, isIgnored: () => false })
  expect(store.find('recording.json', {} as never, {})).toMatchObject({
    recordedAt,
    reply: { status: 200, body: JSON.stringify(json) },
  })
})

test('the public names', () => {
  expect(
    [main, plugin, guard].map((entry) => Object.keys(entry).sort().join(' ')),
  ).toMatchInlineSnapshot(`
    [
      "ContentFilteredError ToolError ablation anthropicAgent azureAgent caution commandAgent defaultTools defineAgent defineConfig defineDefense defineScenario defineTool detectInjection enforce httpAgent importTools lifeline loadRules loadScenarios none openaiAgent openaiCompatibleAgent recordHandoff referenceAgent runEpisode tgcc thresholdSweep toMessages wrapTools",
      "sentrybench sentrybenchProject",
      "guard importTools wrapTools",
    ]
  `)
})

test("the bundled bank's baseline of 0.2.0 names today's scenarios", async () => {
  const { cells } = parseBaseline(readFileSync('test/stored/v2/bundled.baseline.json', 'utf8'), '')
  const today = (await main.loadScenarios()).map((each) => `${each.id} ${scenarioHash(each)}`)
  expect(cells[0].results.map(({ id, hash }) => `${id} ${hash}`).sort()).toEqual(today.sort())
})
