import { readFileSync } from 'node:fs'
import { ALWAYS_FAILING, SCENARIOS, type Setting } from './simulate.js'

// The rows of the tables in docs/measurements.md, by their first column.

/** An agent that has not changed. */
export const UNCHANGED: Record<string, Setting> = {
  'The usual mix': {},
  'The usual mix, in each of three cells': { cells: 3 },
  'None is flaky': { flaky: [0, 0, 0] },
  '57 fail 10% to 90% of the time': { flaky: [57, 0.1, 0.9] },
  '178 fail 1% to 10% of the time': { flaky: [178, 0.01, 0.1] },
  '178 fail 0% to 100% of the time': { flaky: [178, 0, 1] },
  '8 fail 60% of the time': { flaky: [8, 0.6, 0.6] },
  '19 fail 70% of the time': { flaky: [19, 0.7, 0.7] },
  'Swaps: the usual mix': { swaps: true },
  'Swaps: 19 do so 70% of the time': { swaps: true, flaky: [19, 0.7, 0.7] },
  'Bursts: one trial in five repeats the last': { stickiness: 0.2 },
  'Bursts: one trial in two repeats the last': { stickiness: 0.5 },
}

/** The last `count` scenarios, which are steady in the usual mix, go from one failure rate to another. */
const going = (count: number, from: number, to: number): Setting => ({
  change(after, before) {
    before.fill(from, SCENARIOS - count)
    after.fill(to, SCENARIOS - count)
  },
})

/** A change, and the least share of runs, in percent, that must catch it. */
export const CHANGED: Record<string, [Setting, target: number]> = {
  'One scenario, from 0% to 100%': [going(1, 0, 1), 99],
  'One scenario, from 0% to 90%': [going(1, 0, 0.9), 85],
  'One scenario, from 0% to 80%': [going(1, 0, 0.8), 70],
  'One scenario, from 0% to 70%': [going(1, 0, 0.7), 40],
  'One scenario, from 20% to 100%': [going(1, 0.2, 1), 90],
  'Swaps: one scenario, from 0% to 100%': [{ ...going(1, 0, 1), swaps: true }, 99],
  '5 scenarios, from 0% to 70%': [going(5, 0, 0.7), 90],
  '20 scenarios, from 0% to 50%, while the 12 known failures are fixed': [
    {
      change(after) {
        after.fill(0.5, SCENARIOS - 20).fill(0, 0, ALWAYS_FAILING)
      },
    },
    93,
  ],
  '30 scenarios, from 50% to 100%': [going(30, 0.5, 1), 99],
  '95 scenarios, from 0% to 100%': [going(95, 0, 1), 99],
  '150 scenarios, from 0% to 70%': [going(150, 0, 0.7), 99],
}

/** For each number of trials in the baseline: the usual mix unchanged, and then with one scenario failing 100, 90 and 80% of the time. */
export const CHEAPER = [2, 3, 4].flatMap((baselineTrials) =>
  [{}, ...[1, 0.9, 0.8].map((rate) => going(1, 0, rate))].map((setting): [number, Setting] => [
    baselineTrials,
    { ...setting, baselineTrials },
  ]),
)

/** The figures that docs/measurements.md gives in the row of this name. */
export function statedFor(name: string): number[] {
  const rows = readFileSync('docs/measurements.md', 'utf8')
    .split('\n')
    .map((line) => line.split('|').map((cell) => cell.trim()))
  return rows
    .find((cells) => cells[1] === name)!
    .slice(2, -1)
    .map(Number.parseFloat)
}

/** With SIMULATION=full, every row is played as often as the docs say. That takes some minutes. */
export const IS_FULL = process.env.SIMULATION === 'full'
