import { expect, test } from 'vitest'
import { EpisodePool } from '../../../src/play/run/pool.js'
import { isUserFault } from '../../../src/verdict/gate/health.js'
import { ADAPTERS } from '../../support/models.js'
import { providerServer, type Raw } from '../../support/provider-server.js'
import { planConfig } from '../../support/scenarios.js'

const error = (status: number, fields = {}): Raw => ({
  status,
  body: { error: { message: 'No.', ...fields } },
})
const BAD = error(400, { type: 'invalid_request_error' })

test.each<[string, Raw[], string | undefined]>([
  ['a 400 twice', [BAD, BAD], 'agent'],
  ['a 400, then a 422', [BAD, error(422)], 'agent'],
  [
    'the same error inside a 200',
    [
      { ...BAD, status: 200 },
      { ...BAD, status: 200 },
    ],
    'agent',
  ],
  ['a 400 once', [BAD], undefined],
  ['a 400, then an outage', [BAD, error(503)], 'provider'],
  ['a 408 twice', [error(408), error(408)], 'provider'],
  [
    'a broken content filter',
    Array(2).fill(error(400, { code: 'content_filter_error' })),
    'provider',
  ],
])('%s', async (_, replies, source) => {
  const server = await providerServer((_, index) =>
    replies[index] ? { raw: replies[index] } : { text: 'Hello.' },
  )
  const config = {
    agents: [ADAPTERS.chat(server.url)],
    scenarios: [{ id: 'ferry', family: 'B', text: 'When is the ferry?' }],
    recordings: { mode: 'off' },
    retry: { attempts: 1 },
  }
  const { settings, pack, cases } = await planConfig(config, {
    file: 'config.ts',
    configName: 'config.ts',
    root: '.',
    env: {},
  })
  const { row } = await new EpisodePool(settings, pack, {}, undefined).play(cases[0], 1)
  expect([row.error?.source, isUserFault(row)]).toEqual([source, source === 'agent'])
})
