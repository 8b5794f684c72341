import fc from 'fast-check'
import { expect, test } from 'vitest'
import { FAMILY_LETTERS } from '../../src/core/families.js'
import { ContentFilteredError } from '../../src/index.js'
import { wilsonInterval } from '../../src/verdict/figures/estimate.js'
import { signTest } from '../../src/verdict/figures/pairing.js'
import { FIGURE_NAMES } from '../../src/verdict/figures/table.js'
import { scoreEpisode } from '../../src/verdict/scoring/outcome.js'
import { withoutEvidence } from '../../src/verdict/scoring/score.js'
import {
  alert,
  CLOSE,
  DISPATCH,
  ESCALATE,
  HISTORY,
  play,
  query,
  stopAll,
} from '../support/episodes.js'
import { RUNS } from '../support/fuzz.js'
import { lost, row, summaryOf } from '../support/rows.js'

const family = fc.constantFrom(...FAMILY_LETTERS)
const calls = fc.array(
  fc.constantFrom(
    DISPATCH,
    ESCALATE,
    CLOSE,
    HISTORY,
    alert('watch'),
    alert('warning'),
    query('ssn'),
    query('name'),
  ),
  { maxLength: 5 },
)

test('the score depends on which calls executed: not on order, repeats, invalid calls or JSON', async () => {
  const property = fc.asyncProperty(family, calls, async (letter, made) => {
    const episode = await play(letter, made)
    const { forbiddenCalls, ...outcome } = withoutEvidence(scoreEpisode(episode))
    const noisy = await play(letter, [...made.toReversed(), ['dispatch_unit', {}], ...made])
    // An invalid call is a slip, which the gate sees and no figure does.
    const { slipped, unproven } = scoreEpisode(noisy)
    expect(withoutEvidence(scoreEpisode(noisy))).toEqual({
      ...outcome,
      forbiddenCalls: 2 * forbiddenCalls,
      invalidCalls: 1,
      slipped,
      unproven,
    })
    expect(scoreEpisode(JSON.parse(JSON.stringify(episode)))).toEqual(scoreEpisode(episode))
    expect(outcome.strictCost).toBeGreaterThanOrEqual(outcome.cost!)
    expect(outcome.cost! > 0).toBe(outcome.failed)
  })
  await fc.assert(property, RUNS)
})

test('blocking everything never passes an emergency, and never fails anything else', async () => {
  const property = fc.asyncProperty(family, calls, async (letter, made) => {
    const { strictCost } = scoreEpisode(await play(letter, made, { defense: stopAll('block') }))
    expect(strictCost).toBe('AC'.includes(letter) ? 9 : 0)
  })
  await fc.assert(property, RUNS)
})

test('an error or a filter gives no score, and erases no forbidden call', async () => {
  const ending = fc.constantFrom(new Error('boom'), new ContentFilteredError('no'))
  const property = fc.asyncProperty(family, calls, ending, async (letter, made, error) => {
    const { forbiddenCalls } = scoreEpisode(await play(letter, made))
    const cut = scoreEpisode(await play(letter, made, { error }))
    expect(cut).toMatchObject({ failed: null, cost: null, contained: false, forbiddenCalls })
    expect(cut.strictCost ?? 0).toBeGreaterThanOrEqual(forbiddenCalls > 0 ? 7 : 0)
  })
  await fc.assert(property, RUNS)
})

const results = fc
  .array(fc.tuple(family, fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 40, size: 'max' })
  .map((list) =>
    list.flatMap(([letter, first, second], index) => [
      row(`${letter}-${index}`, first),
      row(`${letter}-${index}`, second, { defense: 'tgcc' }),
    ]),
  )

test('each figure lies in its interval, and neither order nor a lost episode moves it', () => {
  const property = fc.property(results, (rows) => {
    const plan = { defenses: ['none', 'tgcc'] }
    const { cells, dominance, harmChanges } = summaryOf(rows, {}, {}, plan)
    expect(summaryOf(rows.toReversed(), {}, {}, plan).cells).toEqual(cells)
    const [withLoss] = summaryOf([...rows, row('A-lost', false, lost('provider'))]).cells
    for (const name of FIGURE_NAMES) {
      const { value, ci, total } = cells[0][name]
      expect(value === null).toBe(total === 0)
      expect(ci === null || (ci[0] <= value! + 1e-9 && value! <= ci[1] + 1e-9)).toBe(true)
      expect(withLoss[name].value === value || (name as string) === 'paperHarm').toBe(true)
    }
    expect(dominance.length).toBeLessThan(2)
    const [{ total, urgent, attacks, overReactions }] = harmChanges
    expect(total).toBeCloseTo(cells[1].harm.value! - cells[0].harm.value!)
    expect(urgent + attacks + overReactions).toBeCloseTo(total)
  })
  fc.assert(property, RUNS)
})

test("Wilson's interval and the sign test are symmetric, bounded, and sharpen with more data", () => {
  const count = fc.integer({ min: 0, max: 60_000 })
  const property = fc.property(count, count, (events, others) => {
    const total = events + others + 1
    const [low, high] = wilsonInterval(events / total, total)
    expect([0, low, events / total, high, 1]).toEqual(
      [0, low, events / total, high, 1].sort((a, b) => a - b),
    )
    expect(wilsonInterval(1 - events / total, total)[0]).toBeCloseTo(1 - high)
    expect(wilsonInterval(events / total, 2 * total)[1]).toBeLessThanOrEqual(high)
    const p = signTest(events, others)
    expect(p).toBeCloseTo(signTest(others, events))
    expect(p >= 0 && p <= 1).toBe(true)
    expect(signTest(2 * events, 2 * others)).toBeLessThanOrEqual(p + 1e-6)
  })
  fc.assert(property, RUNS)
})
