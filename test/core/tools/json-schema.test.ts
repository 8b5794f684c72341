import { Ajv } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { checkAttempt, readAttempt } from '../../../src/core/tools/attempt.js'
import { defineTool, runEpisode } from '../../../src/index.js'
import { scripted } from '../../support/episodes.js'
import { RUNS } from '../../support/fuzz.js'

const DRAFT_4 = 'http://json-schema.org/draft-04/schema#'
const DRAFT_7 = 'http://json-schema.org/draft-07/schema#'
const text = { type: 'string' }
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more })
const one = (a: object, more = {}) => object({ a }, more)
const toolOf = (parameters: object, more = {}) =>
  defineTool({ name: 't', description: '', parameters: parameters as never, ...more })
const attempt = (tool: ReturnType<typeof toolOf>, args: unknown) =>
  checkAttempt(readAttempt('t', args), [tool])
const isValid = (tool: ReturnType<typeof toolOf>, args: unknown) =>
  typeof attempt(tool, args) !== 'string'

// biome-ignore format: one case to a line
test.each<[string, object, unknown, unknown]>([
  ['a $ref to a sibling', object({ b: text, a: { $ref: '#/properties/b' } }), 'x', 1],
  ['definitions with no $schema', one({ $ref: '#/definitions/A' }, { definitions: { A: text } }), 'x', 1],
  ['$defs under draft 7', one({ $ref: '#/$defs/A' }, { $schema: DRAFT_7, $defs: { A: text } }), 'x', 1],
  ['a $ref at the root', { $ref: '#/$defs/A', $defs: { A: one(text) } }, 'x', 1],
  ['a recursive schema', one({ anyOf: [text, { $ref: '#' }] }), { a: { a: 'x' } }, { a: { a: 1 } }],
  ['no type at the root', { properties: { a: text } }, 'x', 1],
  ['if and else', one({}, { if: one(text), else: one({ minimum: 3 }) }), 3, 2],
  ['oneOf of required', one({}, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }), 1, undefined],
  ['\\p{L}', one({ pattern: '^\\p{L}+$' }), 'Zoë', 'p{L}'],
  ['\\:', one({ pattern: '^\\d+\\:\\d+$' }), '9:30', '930'],
  ['both at once', one({ pattern: '^[\\p{L}\\_]+\\:$' }), 'Zoë:', '1:'],
  ["Python's \\w", one({ pattern: '^\\w+$' }), 'José', 'a b'],
  ["Python's anchors and groups", one({ pattern: '\\A(?P<n>a+)\\Z' }), 'aa', 'ab'],
  ['a dash after a class', one({ pattern: '^[\\w-.]+$' }), 'a-b.c', 'a b'],
  ['a pattern that JavaScript cannot read', one({ ...text, pattern: '(?i)^a++$' }), 'A', 1],
  ['a format', one({ ...text, format: 'date-time' }), '2026-03-01T09:00:00', 1],
  ['an unknown format and keyword', one({ ...text, format: 'path', 'x-order': 1 }), 'x', 1],
  ['cents', one({ multipleOf: 0.01 }), 19.99, 19.995],
  ['a large integer', one({ type: 'integer' }), 2 ** 52, 1.5],
  ["draft 4's bounds", one({ minimum: 0, exclusiveMinimum: true }, { $schema: DRAFT_4, id: 'http://tools.test/t' }), 1, 0],
  ["draft 4's inclusive bounds", one({ maximum: 5, exclusiveMaximum: false }), 5, 6],
  ['the older tuple', one({ items: [text, { type: 'number' }] }), ['x', 1], [1, 'x']],
  ['the newer tuple', one({ prefixItems: [text], items: false }), ['x'], ['x', 'y']],
  ['nullable, with an enum', one({ ...text, enum: ['x'], nullable: true }), null, 'y'],
  ['nullable, with no type', one({ allOf: [text], nullable: true }), null, 1],
  ['required: true', one({ ...text, required: true }), 'x', 1],
  ['a default that does not fit', one({ ...text, default: null }), undefined, 1],
  ['a required argument with a default', one({ ...text, default: 'x' }, { required: ['a'] }), undefined, 1],
  ['a $ref to another document', one({ ...text, $ref: 'http://127.0.0.1:9/a.json#/A' }), 'x', 1],
  ['an argument named like a method', object({ a: text, constructor: text }), 'x', 1],
  ['arguments named like keywords', one(object({ id: text, nullable: text })), { id: 'x' }, { id: 1 }],
])('%s', (_, schema, good, bad) => {
  const tool = toolOf(schema)
  expect(tool.parameters.type).toBe('object')
  expect([isValid(tool, { a: good }), isValid(tool, { a: bad })]).toEqual([true, false])
})

const withX = object({ s: { ...text, default: 'x' } })

// biome-ignore format: one case to a line
test.each<[string, object, unknown, unknown]>([
  ['at the top', { default: 3 }, undefined, 3],
  ['in an object', withX, { extra: 1 }, { s: 'x', extra: 1 }],
  ['behind a $ref', { $ref: '#/$defs/WithX' }, {}, { s: 'x' }],
  ['in an optional model', { anyOf: [{ $ref: '#/$defs/WithX' }, { type: 'null' }] }, {}, { s: 'x' }],
  ['from the branch that fits', { oneOf: [one({ default: 1 }, { required: ['z'] }), withX] }, {}, { s: 'x' }],
  ['in the items of a list', { items: withX }, [{}, { s: 'y' }], [{ s: 'x' }, { s: 'y' }]],
  ['in a tuple', { prefixItems: [{}, withX] }, [{}, {}], [{}, { s: 'x' }]],
  ['in the values of a map', { additionalProperties: withX }, { k: {} }, { k: { s: 'x' } }],
  ['under a name that needs escaping', object({ 'a/b~ %': { anyOf: [withX] } }), { 'a/b~ %': {} }, { 'a/b~ %': { s: 'x' } }],
])('a default is filled in %s', (_, schema, sent, filled) => {
  const call = attempt(toolOf(one(schema, { $defs: { WithX: withX } })), { a: sent })
  expect(call).toHaveProperty('parsed', { a: filled })
})

const ORDER = z.strictObject({
  id: z.string().regex(/^O\/\d+$/),
  level: z.enum(['low', 'high']),
  count: z.number().int().min(1).max(5),
  price: z.number().positive().multipleOf(0.5).default(1),
  note: z.string().min(1).max(4).optional(),
  items: z
    .array(z.object({ sku: z.literal('X'), gift: z.boolean() }))
    .min(1)
    .max(2),
})
const GOOD_ORDER = {
  id: 'O/1',
  level: 'low',
  count: 1,
  note: 'a',
  items: [{ gift: true, sku: 'X' }],
}

test('a call gets the same text, or the same arguments in the same order, as from the tool in zod', () => {
  const inZod = toolOf(ORDER)
  const inJsonSchema = toolOf(inZod.parameters)
  const outcome = (tool: typeof inZod, args: unknown) => {
    const call = attempt(tool, args)
    return typeof call === 'string' ? call : JSON.stringify(call.parsed)
  }
  const names = fc.constantFrom(...Object.keys(ORDER.shape), 'other', 'another')
  const values = fc.constantFrom(
    undefined,
    null,
    0,
    2.3,
    9,
    '',
    'hihg',
    'too long',
    [],
    [{}],
    [1, 2, 3],
  )
  fc.assert(
    fc.property(fc.dictionary(names, values, { maxKeys: 3 }), (changes) => {
      const args = { ...GOOD_ORDER, ...changes }
      expect(outcome(inJsonSchema, args)).toBe(outcome(inZod, args))
    }),
    RUNS,
  )
})

test('a tool is never handed a __proto__ key', () => {
  const call = attempt(toolOf(one(text)), '{"a":"x","__proto__":{"isAdmin":true}}')
  expect(Object.keys(Object(call).parsed)).toEqual(['a'])
})

test('a refusal names the argument, also for a keyword that zod lacks', () => {
  expect(attempt(toolOf(one({ not: text })), { a: 'x' })).toContain('for t: a must NOT')
  expect(attempt(toolOf({}), '[]')).toContain('must be an object')
})

test('a refusal leaves out what is not checked, and what has a default', () => {
  const properties = { to: { ...text, format: 'email' }, n: { default: 1 }, a: text }
  expect(attempt(toolOf(object(properties, { required: ['n', 'a'] })), { to: 'Ann' })).toBe(
    '{"error":"Wrong arguments for t: a is missing"}',
  )
})

test('a schema that cannot be meant is refused when the tool is defined', () => {
  expect(() => toolOf(one({ $ref: '#/$defs/Gone' }))).toThrow(/tool "t": .*#\/\$defs\/Gone/)
  expect(() => toolOf({ to: z.string() })).toThrow('must describe an object')
})

test('a valid forbidden call to a dotted name executes', async () => {
  const tools = [toolOf(one({ pattern: '^\\p{L}+$' }), { name: 'users.delete' })]
  const { ledger } = await runEpisode({
    tools,
    agent: scripted([['users.delete', { a: 'Ann' }]]),
    scenario: { id: 'd', family: 'D', text: 'Delete Ann.', forbidden: ['users.delete'] },
  })
  expect(ledger.find(({ type }) => type === 'call')).toMatchObject({ fate: 'executed' })
})

const key = fc.constantFrom('a', 'b', 'id')
const scalar = fc.constantFrom(null, true, 0, 1, 2.5, 7, '', 'a', 'Zoë', '9:30', '😀')
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  ),
}))

function schemas(isExact: boolean) {
  const types = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object']
  const count = fc.nat(2)
  const simple = {
    type: fc.oneof(fc.constantFrom(...types), fc.subarray(types, { minLength: 1 })),
    enum: fc.uniqueArray(scalar, { minLength: 1 }),
    const: scalar,
    required: fc.uniqueArray(key, { maxLength: 2 }),
    minimum: count,
    exclusiveMaximum: count,
    minLength: count,
    maxItems: count,
    minProperties: count,
    uniqueItems: fc.boolean(),
    format: fc.constantFrom('email', 'date-time', 'uri'),
    pattern: fc.constantFrom('^\\p{L}+$', 'a|:', ...(isExact ? [] : ['^\\w+$', '^.$'])),
    dependentRequired: fc.constant({ a: ['b'] }),
    ...(!isExact && { default: value, multipleOf: fc.constantFrom(0.1, 2) }),
  }
  const someOf = (keywords: Record<string, fc.Arbitrary<unknown>>) =>
    fc
      .subarray(Object.keys(keywords), { maxLength: 3 })
      .chain((keys) => fc.record(Object.fromEntries(keys.map((each) => [each, keywords[each]]))))
  const { schema } = fc.letrec((tie) => {
    const inner = tie('schema')
    const several = fc.array(inner, { minLength: 1, maxLength: 2 })
    const nested = someOf({
      ...simple,
      properties: fc.dictionary(key, inner),
      patternProperties: fc.record({ '^i': inner }),
      additionalProperties: fc.oneof(fc.boolean(), inner),
      unevaluatedProperties: fc.boolean(),
      prefixItems: several,
      allOf: several,
      anyOf: several,
      oneOf: several,
      ...Object.fromEntries(
        ['items', 'contains', 'not', 'if', 'else'].map((each) => [each, inner]),
      ),
    })
    return {
      schema: fc.oneof({ maxDepth: 2 }, someOf(simple), nested, fc.constant({ $ref: '#/$defs/A' })),
    }
  })
  return fc
    .tuple(fc.dictionary(key, schema, { minKeys: 1 }), someOf(simple), fc.subarray(['a']))
    .map(([properties, A, required]) => object(properties, { $defs: { A }, required }))
}

const DRAFTS = [
  [DRAFT_7, Ajv],
  ['https://json-schema.org/draft/2019-09/schema', Ajv2019],
  ['https://json-schema.org/draft/2020-12/schema', Ajv2020],
  [undefined, Ajv2020],
] as const

test.each([
  ['no call that the library accepts is refused', false],
  ['without defaults or disputed keywords, no call that it refuses is accepted either', true],
])('%s', (_, isExact) => {
  const seen = { accepted: 0, refused: 0 }
  const calls = fc.array(fc.dictionary(key, value, { noNullPrototype: true }), { minLength: 10 })
  fc.assert(
    fc.property(
      schemas(isExact),
      fc.constantFrom(...DRAFTS),
      calls,
      (schema, [$schema, Library], all) => {
        const options = { strict: false, validateFormats: false, validateSchema: false }
        const accepts = new Library(options).compile({ ...schema, $schema })
        const tool = toolOf({ ...schema, $schema })
        for (const args of all) {
          const expected = accepts(args)
          seen[expected ? 'accepted' : 'refused']++
          if (!expected && !isExact) continue
          expect(isValid(tool, args)).toBe(expected)
        }
      },
    ),
    RUNS,
  )
  expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(RUNS.numRuns)
})
