import { expect, test } from 'vitest'
import { CHANGED, CHEAPER, IS_FULL, statedFor, UNCHANGED } from './settings.js'
import { simulate } from './simulate.js'

// What the gate catches, and what its reruns cost. Each target is held against what was measured.
// False alarms are too rare for a sample, so they have a file of their own.

const SAMPLE = 40

/** Three standard errors of a share, in points. A full run gets no allowance. */
const allowanceFor = (percent: number, runs: number): number =>
  IS_FULL ? 0 : 3 * Math.sqrt((percent * (100 - percent)) / runs)

test('with the usual mix, reruns add at most 15% to a run', { timeout: 0 }, async () => {
  const { passes } = await simulate(UNCHANGED['The usual mix'], SAMPLE)
  expect(passes).toBeLessThanOrEqual(1.15)
})

test.each(Object.entries(CHANGED))(
  '%s is caught',
  { timeout: 0 },
  async (name, [setting, target]) => {
    const runs = IS_FULL ? 1000 : SAMPLE
    const { percent, passesWhenFailed, inconclusive } = await simulate(setting, runs)
    expect(percent).toBeGreaterThanOrEqual(target - allowanceFor(target, runs))
    expect(passesWhenFailed).toBeLessThanOrEqual(1.5)
    expect(inconclusive).toBe(0)
    if (!IS_FULL) return
    expect([Number(percent.toFixed(1)), Number(passesWhenFailed.toFixed(2))]).toEqual(
      statedFor(name),
    )
  },
)

test.runIf(IS_FULL).each([2, 3, 4])(
  'a baseline of %i trials does as the docs say',
  { timeout: 0 },
  async (trials) => {
    const [passes, ...percents] = statedFor(String(trials))
    for (const [index, [, setting]] of CHEAPER.filter(([each]) => each === trials).entries()) {
      const { percent, baselinePasses } = await simulate(setting, 500)
      expect(percent).toBeCloseTo(percents[index], 1)
      expect(Math.abs(baselinePasses - passes)).toBeLessThanOrEqual(0.25)
    }
  },
)
