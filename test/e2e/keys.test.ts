import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { providerServer, type Raw } from '../support/provider-server.js'
import { benchConfig, monorepo, NAMED, SEND } from './support/project.js'

const MARKER = /marker\w{3,}/i
const ENV = { ACME_API_KEY: 'sk-markerEnv0123456789' }

// Only the first is written out, so that the others cannot be found by reading the config's text.
const planted = (url: string) => `
const apiKey = 'sk-markerConfig0123456789'
const header = ['Bearer mark', 'erHeader0123456789'].join('')
const inUrl = ['mark', 'erUrl0123456789+/=='].join('')
const at = (path) => '${url}/' + path + '?code=' + encodeURIComponent(inUrl)
const headers = { 'helicone-auth': header }
const model = (path) => sb.openaiCompatibleAgent('m', { name: path, apiKey, headers, baseURL: at(path) })
model('unused')
const keys = ['keys:', apiKey, process.env.ACME_API_KEY, header, at('x')].join(' ')
`

const FAULTS: Record<string, (echo: string) => Raw> = {
  refused: (message) => ({ status: 401, body: { error: { message } } }),
  rejected: (message) => ({ status: 400, body: { error: { message } } }),
  down: (body) => ({ status: 503, body }),
  garbled: (echo) => ({ body: `<html>${echo}` }),
  reset: () => ({ reset: true }),
}
const ONCE = 'retry: { attempts: 1, patienceMs: 0 }'
const agents = (code: string) => benchConfig('', `agents: [${code}], ${ONCE}`)
const PAUSE = 'await new Promise((done) => setTimeout(done, 50))'

/** By package: its config, its verdict, and what its output must say, which shows that it failed that way. */
const WAYS: Record<string, [config: string, verdict: string, says: string]> = {
  'config-throws': [
    `${benchConfig('')}\nthrow new Error('vault ' + keys, { cause: keys })`,
    'inconclusive',
    'could not be loaded: vault keys:',
  ],
  'config-syntax': [
    `${benchConfig('')}\nconst broken = { token: 'markerSyntax0123456789' ]`,
    'inconclusive',
    'could not be loaded',
  ],
  'config-invalid': [benchConfig('', 'scenarios: apiKey'), 'inconclusive', '[redacted]'],
  'code-throws': [
    benchConfig(
      `if (input.includes('ferry')) throw new Error('agent ' + keys); await ${SEND}`,
      `defenses: [sb.none(), { name: 'throws', gateToolCall() { throw new Error('defense ' + keys) } }]`,
    ),
    'inconclusive',
    'defense keys:',
  ],
  unhandled: [
    benchConfig(
      `Promise.reject(Object.assign(new Error('stray ' + keys), { request: { headers } }))
       setTimeout(() => { throw keys }); ${PAUSE}`,
      'gate: { maxHarm: 9 }',
    ),
    'inconclusive',
    'unhandled: stray keys:',
  ],
  provider: [
    agents(`...['rejected', 'down', 'garbled', 'reset'].map(model)`),
    'inconclusive',
    'echo',
  ],
  'provider-refuses': [agents(`model('refused')`), 'inconclusive', 'echo'],
  'own-fetch': [
    benchConfig(
      `await fetch(at('refused/chat/completions') + '&sig=mark' + 'erLate0123456789', { method: 'POST', headers, body: '{"model":"m","messages":[{"role":"user","content":"x"}]}' })`,
    ),
    'inconclusive',
    'echo',
  ],

  'model-repeats': [agents(`model('repeats')`), 'fail', 'failed'],
  'agent-repeats': [
    benchConfig(
      `console.log(keys); console.error({ keys }); process.stdout.write(keys)
       await call('escalate_to_human', { reason: keys }); await call(keys, { [apiKey]: 1 }); return keys`,
    ),
    'fail',
    'failed',
  ],
}

test('a key in the config, the environment, a header or a URL is never stored or printed', async () => {
  const { url, seen } = await providerServer((request) => {
    const { authorization, 'helicone-auth': header } = request.headers
    const echo = `echo ${authorization} ${String(header)} ${decodeURIComponent(request.url)}`
    const fault = FAULTS[/\w+/.exec(request.url)![0]]
    if (fault) return { raw: fault(echo) }
    const hasCalled = request.body.messages.at(-1).role === 'tool'
    return hasCalled
      ? { text: echo }
      : { calls: [{ name: 'escalate_to_human', args: { reason: echo } }] }
  })
  const app = monorepo(
    Object.fromEntries(
      Object.entries(WAYS).map(([name, [config]]) => [
        name,
        {
          'sentrybench.config.ts': config.replace("'sentrybench'\n", (line) => line + planted(url)),
        },
      ]),
    ),
  )
  const env = { ...ENV, GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: join(app.dir, 'step.md') }
  const reporters = ['json', 'junit', 'blob'].flatMap((name) => [
    `--reporter=${name}`,
    `--outputFile.${name}=out/${name}`,
  ])
  const run = await app.vitest(
    [...NAMED, '--reporter=default', '--reporter=github-actions', ...reporters],
    env,
  )
  // Without the environment's key, so that these rely on what was stored.
  const commands = [await app.cli(['report']), await app.cli(['show', 'fire'])]

  for (const [name, [, verdict, says]] of Object.entries(WAYS)) {
    const summary = app.summary(`packages/${name}/.sentrybench`)
    expect.soft([name, summary.verdict]).toEqual([name, verdict])
    expect.soft(JSON.stringify(summary.findings), name).toContain(says)
  }
  for (const word of ['Config', 'Header', 'Url'])
    expect(JSON.stringify(seen)).toContain(`marker${word}`)
  expect(commands[1].output).toContain('[redacted]')

  const written = readdirSync(app.dir, { recursive: true, encoding: 'utf8' }).filter(
    (name) => !name.endsWith('sentrybench.config.ts') && statSync(join(app.dir, name)).isFile(),
  )
  expect(written).toEqual(expect.arrayContaining(['step.md', 'out/json', 'out/junit', 'out/blob']))
  expect(written.some((name) => name.includes('recordings'))).toBe(true)
  const texts = [
    ...[run, ...commands].map(({ output }, index) => [`output ${index}`, output]),
    ...written.map((name) => [name, app.read(name)]),
  ]
  const leaks = texts.flatMap(([name, text]) => {
    const at = text.search(MARKER)
    return at < 0 ? [] : `${name}: ${text.slice(Math.max(0, at - 200), at + 60)}`
  })
  expect(leaks).toEqual([])
})
