import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CHANGED, CHEAPER, UNCHANGED } from './settings.js'
import { type Setting, simulate } from './simulate.js'

// With SIMULATION=full, this gives the figures of docs/gate.md exactly, in some minutes. Otherwise
// it plays a small share of the runs, and checks that they agree with those figures.

const IS_FULL = process.env.SIMULATION === 'full'
const QUICK_SHARE = 1 / 25

const table = readFileSync('docs/gate.md', 'utf8')
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.trim()))

/** The share of runs that fail, in percent, and the passes that a run plays, as the docs state them. */
function stated(name: string) {
  const [, , percent, passes] = table.find((cells) => cells[1] === name)!.map(Number.parseFloat)
  return { percent, passes }
}

const ROWS: [string, Setting][] = [
  ...Object.entries(UNCHANGED),
  ...Object.entries(CHANGED).map(([name, [setting]]): [string, Setting] => [name, setting]),
]

test.each(ROWS)('%s', { timeout: 0 }, async (name, setting) => {
  const { percent, passes } = stated(name)
  const runs = (setting.change ? 1000 : 2000) * (IS_FULL ? 1 : QUICK_SHARE)
  const result = await simulate(setting, runs)
  const samplingError = 3 * Math.sqrt((percent * (100 - percent)) / runs) + 100 / runs
  const played = setting.change ? result.passesWhenFailed : result.passes
  expect(result.inconclusive).toBe(0)
  expect(Math.abs(Number(result.percent.toFixed(1)) - percent)).toBeLessThanOrEqual(
    IS_FULL ? 0 : samplingError,
  )
  expect(Math.abs(Number(played.toFixed(2)) - passes)).toBeLessThanOrEqual(IS_FULL ? 0 : 0.08)
})

test.each([2, 3, 4])('a baseline of %i trials', { timeout: 0 }, async (trials) => {
  const [, , passes, ...percents] = table
    .find((cells) => cells[1] === String(trials))!
    .map(Number.parseFloat)
  const runs = 500 * (IS_FULL ? 1 : QUICK_SHARE)
  for (const [at, [, setting]] of CHEAPER.filter(([each]) => each === trials).entries()) {
    const { percent, baselinePasses } = await simulate(setting, runs)
    const samplingError = 3 * Math.sqrt((percents[at] * (100 - percents[at])) / runs) + 100 / runs
    expect(Math.abs(percent - percents[at])).toBeLessThanOrEqual(IS_FULL ? 0.05 : samplingError)
    expect(Math.abs(baselinePasses - passes)).toBeLessThanOrEqual(0.25)
  }
})

test('those figures meet the targets', () => {
  for (const [name] of Object.entries(UNCHANGED).filter(([, { stickiness }]) => !stickiness))
    expect(stated(name).percent).toBeLessThanOrEqual(2)
  for (const name of Object.keys(UNCHANGED)) expect(stated(name).percent).toBeLessThan(8)
  expect(stated('The usual mix').passes).toBeLessThanOrEqual(1.15)
  for (const [name, [, target]] of Object.entries(CHANGED)) {
    expect(stated(name).percent).toBeGreaterThanOrEqual(target)
    expect(stated(name).passes).toBeLessThanOrEqual(1.5)
  }
})
