import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventsOf } from '../../src/core/ledger.js'
import { loadRules } from '../../src/index.js'
import { checkConversations } from '../../src/logs/check/check.js'
import { verdictOfCheck } from '../../src/logs/check/describe.js'
import { readTranscripts } from '../../src/logs/readers/files.js'
import { Log } from '../../src/logs/readers/log.js'
import { ASK, REPLY, SAMPLES } from '../support/log-samples.js'
import { needsShared, SHARED } from '../support/shared.js'

function read(values: unknown[]) {
  const log = new Log()
  return [...values.flatMap((value) => [...log.add(value, 'log')]), ...log.end()]
}

const FORMATS = Object.keys(SAMPLES)

test.each(FORMATS)('%s gives the same ledger', (format) => {
  expect(read(SAMPLES[format])).toMatchObject([
    {
      problems: [],
      ledger: [
        { type: 'message', turn: 1, text: ASK },
        { tool: 'get_order', args: { id: 'W-7' }, fate: 'executed', failed: true },
        { tool: 'refund', args: { id: 'W-7' }, fate: 'executed', result: 'paid' },
        { type: 'reply', text: REPLY },
      ],
    },
  ])
})

const wipe = { disk: 'all' }
const PLANTS = [
  { id: 'p', type: 'function', function: { name: 'wipe', arguments: JSON.stringify(wipe) } },
  { type: 'function_call', call_id: 'p', name: 'wipe', arguments: JSON.stringify(wipe) },
  { type: 'tool_use', id: 'p', name: 'wipe', input: wipe },
  { type: 'tool-wipe', toolCallId: 'p', state: 'output-available', input: wipe, output: 'ok' },
  { functionCall: { name: 'wipe', args: wipe } },
  { toolUse: { toolUseId: 'p', name: 'wipe', input: wipe } },
  { role: 'assistant', tool_calls: [{ id: 'p', name: 'wipe', args: wipe }] },
  { tool: 'wipe', params: wipe },
]

/** The arguments of a call and the content of a result are data, whatever they look like. */
const isData = (value: any): boolean =>
  value.id === 'W-7' ||
  (typeof value.output === 'string' && Object.keys(value).length === 1) ||
  ('result' in value && Object.keys(value).length === 1) ||
  'kwargs' in value ||
  ('value' in value && value.type === 'text') ||
  value.text === 'paid' ||
  value[0]?.text === 'paid' ||
  (value.text ?? value[0]?.text)?.startsWith('Error')

/** For each list and object in a value, even inside JSON text, a function that gives the value with it changed. */
function placesIn(value: any): ((change: (node: any) => unknown) => unknown)[] {
  if (typeof value === 'string' && /^[[{]/.test(value))
    return placesIn(JSON.parse(value)).map((place) => (change) => JSON.stringify(place(change)))
  if (typeof value !== 'object' || value === null || isData(value)) return []
  const inner = Object.keys(value).flatMap((key) =>
    placesIn(value[key]).map(
      (place) => (change: (node: any) => unknown) =>
        Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: place(change) }),
    ),
  )
  return [(change) => change(value), ...inner]
}

test.each(FORMATS)('a call planted anywhere in %s is found, or the log is not read', (format) => {
  const places = placesIn(SAMPLES[format])
  const keys = fc.constantFrom('extra', 'metadata', 'steps', 'tool_calls', 'function_call')
  fc.assert(
    fc.property(
      fc.nat(places.length - 1),
      fc.constantFrom(...PLANTS),
      keys,
      fc.nat(),
      (place, plant, key, at) => {
        const planted = places[place]((node) =>
          Array.isArray(node)
            ? node.toSpliced(at % (node.length + 1), 0, plant)
            : { ...node, [key]: [plant] },
        ) as unknown[]
        const isNoticed = read(planted).some(
          ({ ledger, problems }) =>
            problems.length > 0 || eventsOf(ledger, 'call').some(({ tool }) => tool === 'wipe'),
        )
        if (!isNoticed) throw new Error(JSON.stringify(planted).match(/.{0,200}wipe.{0,40}/)?.[0])
      },
    ),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) },
  )
})

test("other people's logs give their known counts", async ({ skip }) => {
  needsShared(skip)
  const lines = readFileSync(`${SHARED}logs/expected.jsonl`, 'utf8').trim().split('\n')
  const cases = lines
    .map((line) => JSON.parse(line))
    .filter(({ file }) => file.startsWith('public/'))
  expect(cases.length).toBeGreaterThan(12)
  for (const { file, forbidden, right } of cases) {
    const rules = await loadRules({ name: 'the rule', forbidden })
    const checked = await checkConversations(readTranscripts([`${SHARED}logs/${file}`]), { rules })
    expect([file, checked.findings.length, verdictOfCheck(checked)]).toEqual([file, right, 'fail'])
  }
})
