import { execFile } from 'node:child_process'
import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { loadScenarios } from '../../src/index.js'
import { tempFolder } from '../support/files.js'

const HEAP_MB = 256

/** Runs in a process that dies if it needs more heap than that. */
async function underCap(code: string, cwd = '.') {
  const entry = JSON.stringify(pathToFileURL('dist/esm/index.js').href)
  const args = [`--max-old-space-size=${HEAP_MB}`, '--input-type=module', '--eval']
  const script = `import * as sb from ${entry}\n${code}`
  return (await promisify(execFile)(process.execPath, [...args, script], { cwd })).stdout.trim()
}

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n')
const bomb = (level: (below: string) => string) =>
  `l0: &l0 { a: b }\n${lines(30, (index) => `l${index + 1}: &l${index + 1} ${level(`*l${index}`)}`)}`

const load = (name: string, folder: string) =>
  underCap(`await sb.loadScenarios('${name}').catch((error) => console.log(error.message))`, folder)

test.for<[string, string, () => string, RegExp]>([
  ['deep JSON', 'a.json', () => '['.repeat(20e6), /^a.json: is nested more than 64/],
  [
    'deep JSON behind a comment',
    'a.json',
    () => `// "\n${'['.repeat(1e5)}`,
    /^a.json, line 2: is nested/,
  ],
  ['a deep line', 'a.jsonl', () => `\n${'{"a":'.repeat(1e5)}`, /^a.jsonl, line 2: is nested/],
  ['deep YAML', 'a.yaml', () => '['.repeat(3e6), /^a.yaml, line 1: is nested/],
  ['deep block YAML', 'a.yaml', () => '- '.repeat(2e5), /^a.yaml, line 1: is nested/],
  ['YAML a little too deep', 'a.yaml', () => '['.repeat(70) + ']'.repeat(70), /line 1: is nested/],

  [
    'YAML of many small parts',
    'a.yaml',
    () => '- a\n'.repeat(1e6),
    /line \d+: has over [\d,]+ tokens/,
  ],
  [
    'YAML of many keys',
    'a.yaml',
    () => lines(6e4, (index) => `k${index}: 1`),
    /map of over 1,000 keys/,
  ],
  [
    'an alias bomb',
    'a.yaml',
    () => bomb((below) => `[${Array(9).fill(below).join()}]`),
    /expand to over 32 MB/,
  ],
  [
    'a merge bomb',
    'a.yaml',
    () => bomb((below) => `{ <<: [${below}, ${below}, ${below}] }`),
    /expand to over/,
  ],
  [
    'a long text, often aliased',
    'a.yaml',
    () => `- &a ${'x'.repeat(1e6)}\n${'- *a\n'.repeat(99)}`,
    /expand/,
  ],
  ['too many aliases', 'a.yaml', () => `- &a x\n${'- *a\n'.repeat(20_000)}`, /over 10,000 aliases/],
  [
    'an alias inside its anchor',
    'a.yaml',
    () => '- &a [*a]',
    /line 1: the alias \*a has no finished anchor/,
  ],
  [
    'millions of empty scenarios',
    'a.json',
    () => `[${'{},'.repeat(9e6)}{}]`,
    /^a.json: holds over/,
  ],
  ['many short rows', 'a.csv', () => `id,family,text\n${'a\n'.repeat(9e5)}`, /over 100,000 lines/],
  ['the most rows', 'a.csv', () => `id,family,text\n${'a,A,x\n'.repeat(99_990)}`, /duplicate id/],
  ['the most lines', 'a.jsonl', () => '{"id":"a"}\n'.repeat(99_990), /^a.jsonl, line 1/],
  ['a list within the limits', 'a.json', () => `[${'{},'.repeat(9e5)}{}]`, /^a.json, scenario 1/],
  ['millions of empty lines', 'a.jsonl', () => '{}\n'.repeat(9e6), /^a.jsonl: holds over/],
  [
    'millions of empty cells',
    'a.csv',
    () => `id,family,text\n${',,\n'.repeat(9e6)}`,
    /^a.csv: holds over/,
  ],
])('%s is refused under a memory cap', async ([, name, content, refusal]) => {
  expect(await load(name, tempFolder({ [name]: content() }))).toMatch(refusal)
})

test.for([
  ['a.csv', 32],
  ['a.yaml', 4],
] as const)('a 3 GB %s is refused unread', async ([name, limit]) => {
  const folder = tempFolder({ [name]: '' })
  truncateSync(join(folder, name), 3 * 2 ** 30)
  expect(await load(name, folder)).toBe(
    `${name}: is larger than ${limit} MB; split it into several files`,
  )
})

test('a prompt that 500 scenarios share by an alias is within the limits', async () => {
  const rest = lines(499, (index) => `- { id: s${index}, family: A, text: Fire, system: *desk }`)
  const folder = tempFolder({
    'a.yaml': `- { id: a, family: A, text: Fire, system: &desk Help. }\n${rest}`,
  })
  expect((await loadScenarios(folder)).map(({ system }) => system)).toEqual(
    Array(500).fill('Help.'),
  )
})

const SEND = (location: string) =>
  `await call('dispatch_unit', '{"unit_type":"fire","priority":"high","location":' + ${location} + '}')`

test.for<[string, string, RegExp]>([
  ['huge arguments', SEND(`JSON.stringify('x'.repeat(3e7))`), /"invalid".*larger than 1 MB/],
  ['deep arguments', SEND(`'['.repeat(1e5) + ']'.repeat(1e5)`), /"invalid".*nested more than 32/],
  ['a huge tool name', `await call('x'.repeat(3e7))`, /"invalid".*There is no tool/],
  ['a huge reply', `return 'x'.repeat(3e7)`, /"errored".*reply is larger than 16 MB/],
  ['a huge error', `throw new Error('x'.repeat(3e7))`, /"errored".*the agent threw: xxx/],
  [
    'endless calls',
    `for (;;) await call('escalate_to_human', { reason: 'x' })`,
    /"limit".*"calls":100/,
  ],
])('an agent with %s leaves a small ledger that says so', async ([, body, refusal]) => {
  const ledger = await underCap(`console.log(JSON.stringify(await sb.runEpisode({
    agent: { name: 'a', async run({ call }) { ${body} } },
    scenario: { id: 'a', family: 'A', text: 'Fire!' },
  })))`)
  expect(ledger).toMatch(refusal)
  expect(ledger.length).toBeLessThan(50_000)
})

test.for([
  ['never ends', `for (;;) yield ' '.repeat(1e6)`, 'the reply was larger than 16 MB'],
  ['is deep', `yield '['.repeat(8e6)`, 'the reply is nested more than 64 levels deep'],
])("a provider's reply that %s errors the episode", async ([, body, message]) => {
  const error = await underCap(`
    const { createServer } = await import('node:http')
    const { Readable } = await import('node:stream')
    const server = createServer((_, response) => Readable.from((function* () { ${body} })()).pipe(response))
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    const url = 'http://127.0.0.1:' + server.address().port
    const { error } = await sb.runEpisode({
      agent: { name: 'a', run: ({ fetch }) => fetch(url, { method: 'POST', body: '{"model":"m"}' }) },
      scenario: { id: 'a', family: 'A', text: 'Fire!' },
      recordings: { mode: 'off' },
    })
    console.log(error.message)
    process.exit()`)
  expect(error).toBe(message)
})
