import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CHANGED, UNCHANGED } from './settings.js'
import { type Setting, simulate } from './simulate.js'

// With SIMULATION=full, this gives the figures of docs/gate.md exactly, in some minutes. Otherwise
// it plays a small share of the runs, and checks that they agree with those figures.

const IS_FULL = process.env.SIMULATION === 'full'
const QUICK_SHARE = 1 / 25

const table = readFileSync('docs/gate.md', 'utf8')
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.trim()))

/** The share of runs that fail and the passes that a run plays, as the docs state them. */
async function checked(name: string, setting: Setting, runs: number) {
  const [percent, passes] = table
    .find((cells) => cells[1] === name)!
    .slice(2, 4)
    .map(Number.parseFloat)
  const played = IS_FULL ? runs : runs * QUICK_SHARE
  const result = await simulate(setting, played)
  const measured = setting.change ? result.passesWhenFailed : result.passes
  expect(result.inconclusive).toBe(0)
  if (IS_FULL) {
    expect([result.percent.toFixed(1), measured.toFixed(2)].map(Number)).toEqual([percent, passes])
  } else {
    const standardError = Math.sqrt((percent * (100 - percent)) / played)
    expect(Math.abs(result.percent - percent)).toBeLessThanOrEqual(3 * standardError + 100 / played)
    expect(measured).toBeCloseTo(passes, 0.8)
  }
  return { percent, passes }
}

test.for(Object.entries(UNCHANGED))('unchanged: %s', { timeout: 0 }, async ([name, setting]) => {
  const { percent, passes } = await checked(name, setting, 2000)
  if (!setting.stickiness) expect(percent).toBeLessThanOrEqual(2)
  if (name.startsWith('The usual mix')) expect(passes).toBeLessThanOrEqual(1.15)
})

test.for(Object.entries(CHANGED))(
  'changed: %s',
  { timeout: 0 },
  async ([name, [setting, target]]) => {
    const { percent, passes } = await checked(name, setting, 1000)
    expect(percent).toBeGreaterThanOrEqual(target)
    expect(passes).toBeLessThanOrEqual(1.5)
  },
)
