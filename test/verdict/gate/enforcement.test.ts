import { expect, test } from 'vitest'
import { resolveConfig } from '../../../src/benchmark/config.js'
import { referenceAgent } from '../../../src/index.js'
import { costSettingsOf } from '../../../src/play/run/cost-settings.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { lost, row, summaryOf } from '../../support/rows.js'

const BUDGET = { budget: { maxUsd: 0 } }
const REPLAY = { recordings: { mode: 'replay' } }
const USAGE = { usage: { inputTokens: 1, outputTokens: 1 } }

function warnings(config: object, extra: Partial<Row> = {}, env = {}) {
  const settings = resolveConfig({ agents: [{ name: 'mine', run() {} }], ...config }, 'test')
  const costSettings = costSettingsOf(settings, env)
  const rows = [row('A-1', false, extra), row('A-2', false)]
  return summaryOf(rows, {}, {}, { costSettings })
    .findings.filter(({ message }) => /could not be enforced|did not use fetch/.test(message))
    .map(({ level, message }) => `${level} ${message}`)
}

test.each([
  [BUDGET, {}, 'inconclusive mine: the budget could not'],
  [REPLAY, {}, 'warning mine: replay mode could not'],
  [{ ...BUDGET, ...REPLAY }, {}, 'inconclusive mine: the budget and replay mode could not'],
  [{ ...BUDGET, ...REPLAY }, USAGE, 'warning mine: replay mode could not'],
  [{}, { bypassed: true }, 'warning mine: in 1 episode, a model request did not use fetch'],
  [BUDGET, { bypassed: true }, 'inconclusive mine: in 1 episode'],
])('%j tells of an agent that shows %j', (config, extra, message) => {
  expect(warnings(config, extra)).toEqual([expect.stringContaining(message)])
})

test.each([
  ['no such setting', {}, {}],
  ['usage, under a budget', BUDGET, USAGE],
  ['one request', { ...BUDGET, ...REPLAY }, { requests: { live: 0, replayed: 1 } }],
  ['a missing recording', REPLAY, lost('unrecorded')],
  ['the reference agent', { ...REPLAY, agents: [referenceAgent({ name: 'mine' })] }, {}],
])('there is no warning with %s', (_, config, extra) => {
  expect(warnings(config, extra)).toEqual([])
})

test('the variable sets the mode', () => {
  expect(warnings(REPLAY, {}, { SENTRYBENCH_RECORDINGS: 'auto' })).toEqual([])
  expect(warnings({}, {}, { SENTRYBENCH_RECORDINGS: 'replay' })).toEqual([
    expect.stringContaining('replay mode could not'),
  ])
})
