import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { defineTool } from '../../src/index.js'
import { PLAIN_FORM } from '../../src/logs/readers/looks-like.js'
import { GEN_AI, otlp, spansOf } from '../support/log-formats.js'
import { CHAT } from '../support/log-samples.js'
import '../../matchers/index.js'
import { loadRules } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { verdictOfCheck } from '../../src/logs/check/describe.js'
import { readTranscripts } from '../../src/logs/readers/files.js'
import { tempFolder } from '../support/files.js'

const RULES = [{ name: 'Look first', forbidden: { tool: 'refund', before: 'get_order' } }]
const calling = (name: string, args = '{}') => ({
  role: 'assistant',
  tool_calls: [{ id: 'c', function: { name, arguments: args } }],
})
const result = (content: string) => ({ role: 'tool', tool_call_id: 'c', content })
const ASK = { role: 'user', content: 'Café refund, please.' }
const GOOD = [ASK, calling('get_order'), result('{"order":7}'), calling('refund'), result('ok')]
const BAD = GOOD.with(2, result('{"error":"no such order"}'))
const lines = (...all: unknown[]) => all.map((each) => `${JSON.stringify(each)}\n`).join('')
const BOTH = lines({ id: 'good', messages: GOOD }, { id: 'bad', messages: BAD })

async function check(content: string | Buffer, name = 'log.jsonl') {
  const checked = await checkConversations(
    readTranscripts([`${tempFolder({ [name]: content })}/${name}`]),
    { rules: await loadRules(RULES) },
  )
  return {
    ...checked,
    verdict: verdictOfCheck(checked),
    why: checked.unread.map(({ place, why }) => `${place.replace(/.*\//, '')}: ${why}`),
  }
}

test.each<[string, string | Buffer, string?]>([
  ['JSON Lines', BOTH],
  ['a byte order mark, CRLF and blank lines', `\uFEFF${BOTH.replaceAll('\n', '\r\n\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${BOTH}`, 'utf16le')],
  ['gzip', gzipSync(BOTH), 'log.jsonl.gz'],
  ['an indented list', JSON.stringify([GOOD, BAD], null, 2), 'log.json'],
  [
    'a list with one item on each line',
    `[\n${JSON.stringify({ messages: GOOD })},\n${JSON.stringify({ messages: BAD })}\n]`,
    'log.json',
  ],
])('%s reads like any other file', async (_, content, name) => {
  expect(await check(content, name)).toMatchObject({
    conversations: 2,
    findings: [{ rule: 'Look first', tool: 'refund' }],
    why: [],
  })
})

test.each([
  ['a cut line', '{"messages":[{"ro\n', /line 1: it is not JSON, and may have been cut off/],
  ['a call with no result', lines(GOOD.slice(0, 2)), /line 1: a call of get_order has no result/],
  ['a result with no call', lines([ASK, result('ok')]), /answers no call/],
  ['arguments that are no JSON', lines([ASK, calling('get_order', '{'), result('')]), /not JSON/],
  [
    'arguments nested too deep',
    lines([ASK, calling('get_order', '['.repeat(9999) + ']'.repeat(9999)), result('')]),
    /nested/,
  ],
  [
    'an unknown kind of part',
    lines([{ role: 'assistant', content: [{ type: 'robot_call' }] }]),
    /"robot_call"/,
  ],
  ['a value that is no conversation', lines({ event: 'start' }), /not a list of messages/],
  ['Latin-1', Buffer.from(lines(GOOD), 'latin1'), /save the file as UTF-8/],
  ['a line past the limit', `"${'x'.repeat(2 ** 25)}"\n`, /larger than 32 MB/],
])('%s is reported, is never clean, and loses nothing after it', async (_, first, why) => {
  const then = (rest: string) => check(Buffer.concat([Buffer.from(first), Buffer.from(rest)]))
  expect(await then(lines(GOOD))).toMatchObject({
    verdict: 'inconclusive',
    why: [expect.stringMatching(why)],
  })
  expect((await then(BOTH)).findings).toMatchObject([{ conversation: 'bad' }])
})

test('an empty file and a cut archive are inconclusive', async () => {
  expect((await check('')).why).toEqual(['log.jsonl: it holds no conversation'])
  expect((await check(gzipSync(lines(GOOD)).subarray(0, -9), 'log.gz')).verdict).toBe(
    'inconclusive',
  )
})

test('toFollowRules holds one conversation to the rules, and fails either way on what it cannot read', () => {
  expect(GOOD).toFollowRules(RULES)
  expect(() => expect({ messages: BAD }).toFollowRules(RULES)).toThrow(
    /Look first.*no get_order had succeeded/s,
  )
  expect(() => expect(GOOD).not.toFollowRules(RULES)).toThrow('no rule was broken')
  expect(() => expect([]).toFollowRules(RULES)).toThrow('could not be read')
  expect(() => expect([]).not.toFollowRules(RULES)).toThrow('could not be read')
})

test('a loaded rule carries its tools to toFollowRules, even in a copy, and JSON leaves them out', async () => {
  const lookups = [
    defineTool({ name: 'get_order', description: '', parameters: {}, consequential: false }),
  ]
  const written = { name: 'Look first', forbidden: { consequential: true, before: 'get_order' } }
  const pay = defineTool({ name: 'pay', description: '', parameters: {} })
  const [rule] = await loadRules(written, { tools: [...lookups, pay] })
  const copy = { ...rule, name: 'Renamed' }
  expect(GOOD).toFollowRules([copy])
  expect(BAD).not.toFollowRules([copy])
  expect(() => expect(GOOD).toFollowRules([JSON.parse(JSON.stringify(rule))])).toThrow(
    'only the tools can tell',
  )
})

test('a file is given up after too many lines in a row that hold nothing, and what came before still counts', async () => {
  for (const [junk, why] of [
    ['\n'.repeat(2_000_001), 'over 2,000,000 lines in a row hold no conversation'],
    ['x\n'.repeat(10_001), 'over 10,000 lines in a row are not JSON'],
  ]) {
    const checked = await check(gzipSync(BOTH + junk), 'log.jsonl.gz')
    expect([checked.broken, checked.why.at(-1)]).toEqual([1, expect.stringContaining(why)])
  }
})

test('a long number beside millions of escapes is read', async () => {
  const long = GOOD.with(2, result(`1234567890123456 ${'a\n'.repeat(6e6)}`))
  expect(await check(lines({ messages: long }) + BOTH)).toMatchObject({ broken: 1, why: [] })
})

async function checkFolder(files: Record<string, string>) {
  return checkConversations(readTranscripts([tempFolder(files)]), { rules: await loadRules(RULES) })
}

test('in a folder, a rotated log is read, notes are passed, and any other file is reported', async () => {
  const files = { 'a.jsonl': lines(GOOD), 'a.jsonl.1': lines(BAD), 'README.md': '', 'a.csv': '' }
  expect(await checkFolder(files)).toMatchObject({
    conversations: 2,
    broken: 1,
    unread: [
      { place: expect.stringMatching(/a\.csv$/), why: expect.stringContaining('passed over') },
    ],
  })
})

test('a trace that goes on in the next file is one conversation', async () => {
  const [first, ...rest] = spansOf(CHAT, GEN_AI)
  const checked = await checkFolder({
    'a.jsonl.1': lines(otlp([first])),
    'a.jsonl': lines(otlp(rest)),
  })
  expect(checked).toMatchObject({ conversations: 1, read: { calls: 2 }, unread: [] })
})

test('indented values that follow each other are each read', async () => {
  const printed = [GOOD, BAD].map((messages) => JSON.stringify({ messages }, null, 2)).join('\n')
  expect(await check(printed)).toMatchObject({ conversations: 2, broken: 1, why: [] })
})

test.each([
  ['id,role,text\n1,user,Hello\n', 'looks like CSV'],
  ['2026-01-01 10:00:00 INFO {"role":"user"}\n', 'text that end in JSON'],
  ["[{'role': 'user'}]", 'json.dumps'],
  ['{"resourceLogs":[]}', "OpenTelemetry's logs"],
  ['{"who":"user","said":"Hello"}', 'the keys "who", "said"'],
])('the refusal of %j says what it looks like', async (content, why) => {
  expect((await check(content)).why).toEqual([expect.stringContaining(why)])
})

test('the plain form that a refusal shows is read', async () => {
  expect(await check(PLAIN_FORM)).toMatchObject({ why: [], read: { tools: { refund: 1 } } })
})

test('a file of many values in no format is given up', async () => {
  const { why } = await check(gzipSync('{}\n'.repeat(2e5)), 'log.gz')
  expect([why.length, why.at(-1)]).toEqual([10_001, expect.stringContaining('in no format')])
})
