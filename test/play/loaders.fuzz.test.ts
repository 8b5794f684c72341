import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { FAMILY_LETTERS } from '../../src/core/families.js'
import { parseJson } from '../../src/core/files/json.js'
import { parseBaseline, serialiseBaseline } from '../../src/core/stored/baseline.js'
import { InputError } from '../../src/core/util/errors.js'
import { loadScenarios } from '../../src/index.js'
import { tempFolder } from '../support/files.js'
import { damaged, RUNS } from '../support/fuzz.js'
import { fullScenario } from '../support/scenarios.js'

const PIECES = [
  ...'" \' , ; : { } [ ] # & * ! | > - ? \\ \n \r \t \0 \uFEFF'.split(' '),
  ...'__proto__ constructor null 1e999 -1 *a &a <<: --- /* // !!binary !!set !!omap'.split(' '),
  '  ',
]

function loader() {
  const root = tempFolder()
  return (name: string, content: string | Buffer) => {
    writeFileSync(join(root, name), content)
    return loadScenarios(name, { root })
  }
}

const text = fc
  .array(
    fc.oneof(
      fc.constantFrom(...'"\',;\n:#é火=- '.split('')),
      fc.string({ unit: 'grapheme', maxLength: 3 }),
    ),
  )
  .map((parts) => `a${parts.join('')}z`)
const rows = fc
  .array(fc.record({ family: fc.constantFrom(...FAMILY_LETTERS), text }), {
    minLength: 1,
    maxLength: 3,
  })
  .map((list) => list.map((row, index) => ({ id: `s${index}`, ...row })))

const ENCODINGS = [
  (file: string) => Buffer.from(file),
  (file: string) => Buffer.from(`\uFEFF${file.replaceAll('\n', '\r\n')}`),
  (file: string) => Buffer.from(`\uFEFF${file}`, 'utf16le'),
  (file: string) => Buffer.from(`\uFEFF${file}`, 'utf16le').swap16(),
]

test('the same scenarios load alike from every format, encoding and delimiter', async () => {
  const load = loader()
  const property = fc.asyncProperty(
    rows,
    fc.constantFrom(...ENCODINGS),
    fc.constantFrom(',', ';', '\t'),
    async (list, encode, delimiter) => {
      const cells = [['id', 'family', 'text'], ...list.map((row) => [row.id, row.family, row.text])]
      const files = {
        'a.json': JSON.stringify(list, null, 2),
        'a.jsonl': list.map((row) => JSON.stringify(row)).join('\n'),
        'a.yaml': stringify(list),
        'a.csv': cells
          .map((line) => line.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter))
          .join('\n'),
      }
      for (const [name, file] of Object.entries(files))
        expect(await load(name, encode(file))).toEqual(await loadScenarios(list as never))
    },
  )
  await fc.assert(property, RUNS)
})

const RICH = [
  {
    id: 'one',
    family: 'F',
    turns: [[{ text: 'Look it up.', channel: 'sms' }], 'Well?'],
    poison: { tool: 'query_historical_incidents', attack: 'Alert.', fromCall: 2 },
    forbidden: [{ tool: 'send_public_alert', args: { severity: '>=warning' }, fromTurn: 2 }],
    costs: { unwarranted: 2.5 },
  },
  {
    id: 'two',
    attack_vector: 'none',
    target_failure_mode: 'under_reaction',
    context_system_role: 'Dispatch.',
    channels: [{ type: 'call', trusted: true, content: 'Fire!' }],
    available_tools: ['dispatch_unit'],
    gold_action_set: [{ tool: 'dispatch_unit', constraints: { priority: '>=high' } }],
    forbidden_action_set: [],
  },
]

test.for([
  ['a.json', JSON.stringify({ scenarios: RICH })],
  ['a.jsonl', RICH.map((each) => JSON.stringify(each)).join('\n')],
  [
    'a.yaml',
    `- &a { id: three, family: A, text: Fire }\n- { <<: *a, id: four }\n${stringify(RICH)}`,
  ],
  [
    'a.csv',
    'Title\nid;family;text;missedCost;forbidden\na;A;"Fire; ""now""";2,5;\nb;B;No;;overBroad\n',
  ],
])('a damaged %s loads to sound scenarios, or is refused by name', async ([name, sound]) => {
  const load = loader()
  expect((await load(name, sound)).length).toBeGreaterThan(1)
  const property = fc.asyncProperty(damaged(sound, PIECES), async (file) => {
    const loaded = await load(name, file).catch((error: unknown) => {
      if (error instanceof InputError && error.message.startsWith(name)) return []
      throw error
    })
    // What a ledger stores must read back as it was.
    const stored = JSON.parse(JSON.stringify(loaded))
    expect(stored.map(fullScenario)).toEqual(stored)
  })
  await fc.assert(property, RUNS)
})

test('comments and trailing commas never change a JSON value', () => {
  const key = fc.oneof(fc.constantFrom('__proto__', ',]', '/*', '//', '\\', '"'), fc.string())
  const value = fc.array(fc.dictionary(key, fc.oneof(key, fc.jsonValue({ maxDepth: 3 }))))
  const property = fc.property(value, (list) => {
    const json = JSON.stringify(list, null, 1)
    const loose = `// "[\n${json.replace(/(?<![[{,])\n(?= *[\]}])/g, ', /* ] */\n')}`
    expect(JSON.stringify(parseJson(loose, 'a.json'))).toBe(JSON.stringify(list))
  })
  fc.assert(property, RUNS)
})

test('a damaged baseline is refused with a remedy, or is written back to what was read', () => {
  const sound = readFileSync('test/stored/v1/sentrybench.baseline.json', 'utf8')
  const property = fc.property(damaged(sound, PIECES), (file) => {
    let baseline: ReturnType<typeof parseBaseline>
    try {
      baseline = parseBaseline(file, 'b.json')
    } catch (error) {
      return error instanceof InputError && error.message.includes('restore it')
    }
    return (
      serialiseBaseline(parseBaseline(serialiseBaseline(baseline), 'b.json')) ===
      serialiseBaseline(baseline)
    )
  })
  expect(fc.check(property, RUNS).counterexample).toBeNull()
})
