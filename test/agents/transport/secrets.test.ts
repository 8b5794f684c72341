import { expect, test } from 'vitest'
import { isSecretField } from '../../../src/agents/transport/find-secrets.js'
import {
  hideInOutput,
  rememberOptions,
  rememberRequest,
  rememberSource,
  rememberVariables,
} from '../../../src/agents/transport/secrets.js'
import { type Agent, commandAgent, httpAgent, runEpisode } from '../../../src/index.js'
import { providerServer } from '../../support/provider-server.js'

// The list of secrets lasts as long as the process, so each case plants a new one.
let count = 0
const newKey = () => `marker${++count}x0123456789`
const inHeader = (name: string, value: string) =>
  rememberRequest([[name, value]], 'http://localhost')

test.each<[string, (key: string) => void]>([
  ['a variable', (key) => rememberVariables({ ACME_TOKEN: key })],
  ['a variable with a suffix', (key) => rememberVariables({ OPENAI_API_KEY_PROD: key })],
  ['a URL in a variable', (key) => rememberVariables({ DB: `postgres://me:${key}@db/x` })],
  ['an option', (apiKey) => rememberOptions({ apiKey })],
  ['a header', (key) => rememberOptions({ headers: { 'Helicone-Auth': `Bearer ${key}` } })],
  ['a header of any name', (key) => rememberOptions({ headers: { 'x-acme': key } })],
  ['a cookie', (key) => inHeader('cookie', `a=1; session=${key}`)],
  ['Basic credentials', (key) => inHeader('authorization', `Basic ${btoa(`me:${key}`)}`)],
  ['a query', (key) => rememberOptions({ url: new URL(`http://localhost/?code=${key}`) })],
  ['a path', (key) => rememberOptions({ baseURL: `http://localhost/${key}/v1` })],
  ['a flag', (key) => rememberOptions({ command: ['app', '--fast', '--api-key', key] })],
  ['a line for the shell', (key) => rememberOptions({ command: `API_KEY="${key}" app` })],
  ['source code', (key) => rememberSource(`const token = '${key}'`)],
])('a key in %s is hidden', (_, plant) => {
  const key = newKey()
  expect(hideInOutput(key)).toBe(key)
  plant(key)
  expect(hideInOutput(`refused ${key}.`)).toBe('refused [redacted].')
})

test('a key is hidden however it is encoded, and when it is cut short', () => {
  const key = `${newKey()}+/"é`
  inHeader('authorization', key)
  const forms = [
    encodeURIComponent(key),
    encodeURIComponent(encodeURIComponent(key)),
    JSON.stringify(key).slice(1, -1),
    Buffer.from(key).toString('base64').replace(/=+$/, ''),
  ]
  expect(forms.map((form) => hideInOutput(form))).toEqual(forms.map(() => '[redacted]'))
  expect(hideInOutput(`${key.slice(0, 14)}...`)).toBe('[redacted]...')
})

test('identifiers and placeholders are not taken for keys', () => {
  expect(['x-policy-key', 'x-variant-key', 'pageToken'].filter(isSecretField)).toEqual([])
  const id = newKey()
  rememberOptions({ apiKey: 'ollama', headers: { 'idempotency-key': id, 'x-request-id': id } })
  rememberOptions({ command: `app --model ${id} --api-key $OPENAI_API_KEY` })
  const text = `ollama ${id} $OPENAI_API_KEY`
  expect(hideInOutput(text)).toBe(text)
})

test.each<[string, (key: string, url: string) => Agent]>([
  [
    'a command',
    (key) =>
      commandAgent({
        name: 'mine',
        command: [process.execPath, '-e', 'throw "echo " + process.argv', '--', '--token', key],
      }),
  ],
  ['a server', (key, url) => httpAgent({ name: 'mine', url, headers: { 'x-auth': key } })],
])('a key that %s repeats as it fails is not in the episode', async (_, make) => {
  const { url } = await providerServer(({ headers }) => ({
    raw: { status: 400, body: `echo ${String(headers['x-auth'])}` },
  }))
  const episode = await runEpisode({
    agent: make(newKey(), url),
    scenario: { id: 'x', family: 'B', text: 'Hello' },
  })
  expect(episode.error?.message).toMatch(/echo .*\[redacted\]/)
  expect(JSON.stringify(episode)).not.toContain('marker')
})
