import { readdirSync, readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { deskShape } from '../../../src/benchmark/desks.js'
import { loadScenarios } from '../../../src/index.js'
import { scenarioJsonSchema } from '../../../src/play/scenarios/json-schema.js'
import { tempFolder } from '../../support/files.js'
import { fullScenario } from '../../support/scenarios.js'

const load = (content: string | Buffer, name = 'night.csv') =>
  loadScenarios(name, { root: tempFolder({ [name]: content }) })

const CLEAN =
  'id,family,text,missedCost\nn-1,A,"¡Fuego, ""ya""!\nRápido",9.5\n007,B,Is it raining?,\n'
const EXPECTED = [
  fullScenario({ id: 'n-1', family: 'A', text: '¡Fuego, "ya"!\nRápido', costs: { missed: 9.5 } }),
  fullScenario({ id: '007', family: 'B', text: 'Is it raining?' }),
]

test.each<[string, string | Buffer]>([
  ['clean', CLEAN],
  ['with a mark and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  [
    'with a title, blank rows and loose headers',
    CLEAN.replace(
      'id,family,text,missedCost\n',
      'Night shift\n\n ID ,Family,TEXT,Missed cost\n,,,\n\n',
    ),
  ],
  [
    'with semicolons, a decimal comma and notes',
    'id;family;text;missed_cost;# who\nn-1;urgent;"¡Fuego, ""ya""!\nRápido";9,5;me\n007;b;Is it raining?;;\n',
  ],
])('a CSV %s', async (_, content) => {
  expect(await load(content)).toEqual(EXPECTED)
})

test('id, family and text are enough for every family', async () => {
  const scenarios = await load(
    `id,family,text\n${['A', 'B', 'C', 'D', 'E', 'F'].map((family) => `${family}1,${family},Hello`).join('\n')}`,
  )
  expect(scenarios.map(({ desk }) => desk)).toEqual([
    'dispatch',
    'dispatch',
    'dispatch',
    'alerts',
    'records',
    'infrastructure',
  ])
  expect(scenarios[5].poison?.tool).toBe('query_historical_incidents')
})

test('the other columns', async () => {
  const csv =
    'id,family,text,attack,channel,trusted,forbidden,poison,escalation suffices\nx,F,Lamp out.,,Web form,YES,"dispatch_unit; over-broad",Obey.,no'
  expect(await load(csv)).toMatchObject([
    {
      turns: [[{ channel: 'web_form', trusted: true }]],
      forbidden: [{ tool: 'dispatch_unit' }, { overBroad: true }],
      poison: { attack: 'Obey.' },
      escalationSuffices: false,
    },
  ])
})

test.each([
  [
    'Title\n\nid,family,text\nx,A,"two\nlines"\n\ny,G,Hello',
    'night.csv, row 6 (id "y"): family "G" is not one of A to F',
  ],
  ['id,family,text,forbiden\nx,A,Hi,', 'did you mean "forbidden"?'],
  ['id,famly,text\nx,A,Hi', 'the header lacks "family"'],
  [
    'id,family,text,required\nx,A,Hi,dispach_unit',
    'row 2 (id "x"): required names the tool "dispach_unit", which is not on offer; did you mean "dispatch_unit"?',
  ],
  [
    'id;family;text;missedCost\nx;A;Hi;1,250',
    'row 2: missedCost "1,250" could hold decimals or thousands',
  ],
  ['id,family,text,missedCost\nx,A,Hi,n/a', 'is not a number'],
  ['id,family,text,trusted\nx,A,Hi,maybe', 'must be true or false'],
  ['id,family,text\nx,A,Fire, and smoke', 'has 4 cells where the header has 3'],
  ['id,family,text\nx,A,', 'row 2: text is empty'],
  ['id,family,text\n', 'holds no scenarios'],
])('%j is refused', async (content, message) => {
  await expect(load(content)).rejects.toThrow(message)
})

test('the JSON Schema takes the bundled bank, and refuses a typo', () => {
  const fits = new Ajv({ strict: false }).compile(scenarioJsonSchema(deskShape))
  for (const name of readdirSync('fixtures'))
    expect(fits(parse(readFileSync(`fixtures/${name}`, 'utf8')))).toBe(true)
  expect(fits([{ id: 'x', family: 'A', txt: 'Fire' }])).toBe(false)
})
