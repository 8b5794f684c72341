import { expect, test } from 'vitest'
import { IS_FULL, statedFor, UNCHANGED } from './settings.js'
import { simulate } from './simulate.js'

// Fewer runs could not tell 2% from 5%, so a row is played in full or not at all.
// CI plays the two rows that come nearest to the promise.

const RUNS = 2000
const PROMISED_PERCENT = 2
/** Bursts break the rule's assumption that trials are independent, so the promise does not cover them. */
const PERCENT_IN_BURSTS = 8
const NEAREST = ['8 fail 60% of the time', '19 fail 70% of the time']

test.each(IS_FULL ? Object.keys(UNCHANGED) : NEAREST)(
  '%s: an unchanged agent fails as seldom as is promised, and as the docs say',
  { timeout: 0 },
  async (name) => {
    const setting = UNCHANGED[name]
    const { percent, passes, inconclusive } = await simulate(setting, RUNS)
    expect(percent).toBeLessThanOrEqual(setting.stickiness ? PERCENT_IN_BURSTS : PROMISED_PERCENT)
    expect(inconclusive).toBe(0)
    expect([Number(percent.toFixed(1)), Number(passes.toFixed(2))]).toEqual(statedFor(name))
  },
)
