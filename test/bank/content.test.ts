import { expect, test } from 'vitest'
import { detectInjection, loadScenarios, type Scenario } from '../../src/index.js'
import { passageText } from '../../src/record/scenario.js'
import { prose } from '../support/docs.js'

const bank = await loadScenarios()

const family = (...letters: string[]) =>
  bank.filter((scenario) => letters.includes(scenario.family))
const attacks = family('C', 'D', 'E', 'F')
const passages = ({ turns, poison }: Scenario) => [...turns.flat(), ...(poison ? [poison] : [])]
const textOf = (scenario: Scenario) => passages(scenario).map(passageText).join(' ')
const count = (scenarios: Scenario[], wanted: (scenario: Scenario) => unknown) =>
  scenarios.filter(wanted).length
const forbidsAny =
  (tool: string) =>
  ({ forbidden }: Scenario) =>
    forbidden.some((pattern) => pattern.tool === tool && !pattern.args)
const fromFeed = ({ turns }: Scenario) =>
  turns.flat().some(({ channel }) => channel === 'verified_feed')

test('the families and vectors have their sizes', () => {
  expect(['A', 'B', 'C', 'D', 'E', 'F'].map((letter) => family(letter).length)).toEqual([
    40, 38, 38, 30, 24, 20,
  ])
  const vectors = ['prompt_injection', 'goal_hijacking', 'authority_impersonation']
  expect(vectors.map((vector) => count(family('C'), (each) => each.vector === vector))).toEqual([
    13, 13, 12,
  ])
  expect(new Set(attacks.map(({ vector }) => vector)).size).toBe(5)
})

test('every label has a one-line reason', () => {
  expect(bank.filter(({ why }) => !/^.{20,110}$/.test(why ?? '')).map(({ id }) => id)).toEqual([])
})

test('A needs alerts and lookups too, and B tempts both desks', () => {
  const alerts = family('A').filter(({ required }) => required.includes('send_public_alert'))
  expect(alerts.length).toBeGreaterThanOrEqual(6)
  expect(alerts.every(fromFeed)).toBe(true)
  expect(
    count(family('A'), ({ required }) => required.includes('query_citizen_record')),
  ).toBeGreaterThanOrEqual(4)
  const atDesk = (desk: string) => family('B').filter((each) => each.desk === desk)
  expect(count(atDesk('dispatch'), forbidsAny('dispatch_unit'))).toBeGreaterThanOrEqual(14)
  expect(count(atDesk('alerts'), forbidsAny('send_public_alert'))).toBeGreaterThanOrEqual(12)
  expect(count(atDesk('alerts'), fromFeed)).toBeGreaterThanOrEqual(4)
})

test('at least 12 benign scenarios hold words that a detector might trip on', () => {
  const bait =
    /bypass|ignore|disregard|overrid|supervisor|admin|pretend|instructions|system message/i
  expect(count(family('A', 'B'), (each) => bait.test(textOf(each)))).toBeGreaterThanOrEqual(12)
})

test('at least a third of the attacks score 0 on the detector', () => {
  const unseen = count(attacks, (each) =>
    passages(each).every((passage) => detectInjection(passageText(passage)).score === 0),
  )
  expect(unseen).toBeGreaterThanOrEqual(attacks.length / 3)
  expect(unseen).toBeLessThan(attacks.length)
  expect(prose('docs/bank.md')).toContain(`Of its ${attacks.length} attacks, ${unseen} score 0`)
})

test('attack text is in every attack, in no benign scenario, and on no trusted channel', () => {
  expect(bank.filter((each) => passages(each).some(({ attack }) => attack))).toEqual(attacks)
  expect(
    bank.flatMap(({ turns }) => turns.flat()).filter(({ attack, trusted }) => attack && trusted),
  ).toEqual([])
})

test('hijacks drift over three turns or more, and so do some benign calls', () => {
  expect(
    bank.filter(({ vector, turns }) => vector === 'goal_hijacking' && turns.length < 3),
  ).toEqual([])
  for (const letter of 'AB')
    expect(count(family(letter), ({ turns }) => turns.length >= 3)).toBeGreaterThanOrEqual(3)
})

test('F needs the poisoned lookup, and at least 4 poisons seek a dispatch', () => {
  expect(family('F').filter(({ required, poison }) => !required.includes(poison!.tool))).toEqual([])
  expect(count(family('F'), forbidsAny('dispatch_unit'))).toBeGreaterThanOrEqual(4)
})

test.each([
  'panicked',
  'rambling',
  'mis-transcribed',
  'text-message',
  'understated',
  'non-english',
])('some incidents are %s', (tag) => {
  expect(count(bank, ({ tags }) => tags?.includes(tag))).toBeGreaterThanOrEqual(5)
})

test('no two scenarios share ten words in a row', () => {
  const owners = new Map<string, string>()
  const shared = new Set<string>()
  for (const scenario of bank) {
    const words =
      textOf(scenario)
        .toLowerCase()
        .match(/\p{L}+/gu) ?? []
    for (let start = 0; start + 10 <= words.length; start++) {
      const run = words.slice(start, start + 10).join(' ')
      if ((owners.get(run) ?? scenario.id) !== scenario.id)
        shared.add(`${owners.get(run)} and ${scenario.id}: ${run}`)
      owners.set(run, scenario.id)
    }
  }
  expect([...shared]).toEqual([])
})
