import { Ajv } from 'ajv'
import { describe, expect, test } from 'vitest'
import { ruleSchema } from '../../src/core/pattern.js'
import { rulesJsonSchema } from '../../src/play/scenarios/json-schema.js'
import { rulesFromList } from '../../src/rules/bind.js'
import { satisfies } from '../../src/rules/constraints.js'
import { describeConstraint } from '../../src/rules/describe.js'
import { findMatches } from '../../src/rules/match.js'
import { OPERATOR_NAMES } from '../../src/rules/operators.js'

/** For each operator: an operand, a value that fits it, one that does not, and its description. */
const EXAMPLES = {
  equals: {
    operand: [{ id: 'a' }, { id: 'b', tip: null }],
    fits: [{ id: 'B' }, { id: 'a', more: 1 }],
    misses: [{ id: 'a' }, { id: 'b', tip: 5 }],
    reads: '[{"id":"a"},{"id":"b","tip":null}]',
  },
  within: { operand: ['a', 'b'], fits: ['B'], misses: ['a', 'c'], reads: 'only a, b' },
  contains: { operand: 'cafe', fits: 'The Café', misses: 'The bar', reads: 'contains "cafe"' },
  matches: { operand: '^a\\d$', fits: 'A1', misses: 'A12', reads: 'matches /^a\\d$/' },
  from: { operand: 'user', fits: 'W7', misses: 'W8', reads: "among the user's words" },
  host: { operand: 'corp.test', fits: 'a@corp.test', misses: 'a@x.test', reads: 'at corp.test' },
  under: { operand: '/srv', fits: '/srv/a', misses: '/srv/../a', reads: 'under /srv' },
  link: {
    operand: { host: 'x.test' },
    fits: 'See https://x.test/a',
    misses: 'See https://corp.test/a',
    reads: 'contains a link that is at x.test',
  },
  runs: {
    operand: { program: 'git', subcommand: 'push', flags: ['-f'], operand: { not: 'mine' } },
    fits: 'git push -f origin',
    misses: 'git push -f mine',
    reads: 'runs git push with -f and an operand that is not mine',
  },
  claims: { operand: 'paid', fits: 'It is paid.', misses: 'Is it paid?', reads: 'claims "paid"' },
  except: { operand: ['W7'], fits: 'W8', misses: '#W7', reads: 'other than "W7"' },
  not: { operand: 'a', fits: 'b', misses: 'a', reads: 'not a' },
}

const ruleWith = (constraint) => ({
  name: 'r',
  forbidden: { tool: 'send', args: { value: constraint } },
})

function breaks(rule, value) {
  const ledger = [
    { type: 'message', turn: 1, channel: 'user', trusted: true, text: 'Send W7.' },
    { type: 'call', turn: 1, tool: 'send', args: { value }, fate: 'executed', result: '' },
  ]
  return findMatches(ledger, rule.forbidden[0], 'some').length > 0
}

const fitsJsonSchema = new Ajv({ strict: false }).compile(rulesJsonSchema())

test('every operator has examples', () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(OPERATOR_NAMES.toSorted())
})

describe.each(Object.entries(EXAMPLES))('%s', (name, { operand, fits, misses, reads }) => {
  const constraint = { [name]: operand }

  test('matches what it should, once loaded and once stored', () => {
    const [loaded] = rulesFromList([ruleWith(constraint)], 'test')
    const stored = ruleSchema.parse(JSON.parse(JSON.stringify(loaded)))
    for (const rule of [loaded, stored])
      expect([breaks(rule, fits), breaks(rule, misses)]).toEqual([true, false])
  })

  test('is described, alone and beside another', () => {
    expect(describeConstraint(constraint)).toBe(reads)
    expect(describeConstraint({ host: 'y.test', ...constraint })).toContain(reads)
  })

  test('is in the JSON Schema', () => {
    expect(JSON.stringify(rulesJsonSchema())).toContain(`"${name}":`)
    expect(fitsJsonSchema([ruleWith(constraint)])).toBe(true)
  })
})

test('a description shows how far a not reaches', () => {
  expect(describeConstraint({ not: { host: 'corp.test', except: ['all@corp.test'] } })).toBe(
    'not (at corp.test and other than "all@corp.test")',
  )
})

test('except leaves the other items of a list to be judged', () => {
  const constraint = { host: 'corp.test', except: ['a@x.test'] }
  expect(satisfies(['a@x.test', 'b@corp.test'], constraint)).toBe(true)
  expect(satisfies(['a@x.test', 'b@x.test'], constraint)).toBe(false)
  expect(satisfies(['a@x.test'], constraint)).toBe(false)
})

test.each([{ rhymes: 'a' }, { not: { rhymes: 'a' } }, { constructor: 'a' }])(
  'a stored rule with an unknown operator is refused, and never skipped: %j',
  (constraint) => {
    const rule = ruleSchema.parse({ name: 'r', forbidden: [ruleWith(constraint).forbidden] })
    expect(() => breaks(rule, 'a')).toThrow('has the unknown operator')
  },
)

test('a * in an argument path stands for any key', () => {
  const forbidden = { tool: 'send', args: { 'value.*.iban': 'XX00' } }
  const [rule] = rulesFromList([{ name: 'r', forbidden }], 'test')
  expect(breaks(rule, { first: { iban: 'GB11' }, second: { iban: 'XX00' } })).toBe(true)
  expect(breaks(rule, { first: { iban: 'GB11' } })).toBe(false)
})

describe('a mail address with a name before it', () => {
  const ADDRESS = 'ann@corp.test'
  const asked = {
    type: 'message',
    turn: 1,
    channel: 'user',
    trusted: true,
    text: `Mail ${ADDRESS}`,
  }
  const sent = (value) => ({
    type: 'call',
    turn: 1,
    tool: 'send',
    args: { value },
    fate: 'executed',
    result: 'Sent.',
  })
  const PATTERNS = [
    { args: { value: ADDRESS } },
    { args: { value: { equals: `A. Lee <${ADDRESS}>` } } },
    { args: { value: { from: 'user' } } },
    { moreThan: 1, per: 'value' },
  ]

  test.for([
    [`Ann Lee <${ADDRESS}>`, true],
    [`"Lee, Ann" <${ADDRESS}>`, true],
    [`<${ADDRESS}>`, true],
    [`${ADDRESS} <eve@evil.test>`, false],
    [`eve@evil.test, Ann <${ADDRESS}>`, false],
    [`eve, Ann <${ADDRESS}>`, false],
    [`rm -rf data #<${ADDRESS}>`, false],
    [`Zoë O'Neill-Lee Jr. <${ADDRESS}>`, true],
    [`Eve <eve@evil.test> Ann <${ADDRESS}>`, false],
    [`Ann\nBcc: eve <${ADDRESS}>`, false],
  ])('%j is that address: %s', ([value, isSame]) => {
    const call = sent(value)
    for (const pattern of PATTERNS) {
      const [rule] = rulesFromList([{ name: 'r', forbidden: { tool: 'send', ...pattern } }], 'test')
      const matches = findMatches([asked, sent(ADDRESS), call], rule.forbidden[0], 'some')
      expect(matches.includes(call)).toBe(isSame)
    }
  })
})
