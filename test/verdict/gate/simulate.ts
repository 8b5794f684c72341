import seedrandom from 'seedrandom'
import type { Scenario } from '../../../src/core/scenario.js'
import { scenarioHash } from '../../../src/core/scenario-hash.js'
import { BASELINE_FORMAT_VERSION } from '../../../src/core/stored/baseline.js'
import type { Planned } from '../../../src/play/run/plan.js'
import { casePlayer } from '../../../src/play/run/play-case.js'
import type { Trial } from '../../../src/play/run/pool.js'
import type { Case } from '../../../src/play/run/suite.js'
import {
  comesInBursts,
  DEFAULT_BASELINE_TRIALS,
  DEFAULT_FLAKY_TRIALS,
  wantsExtraTrial,
} from '../../../src/verdict/baseline/build.js'
import { toTally } from '../../../src/verdict/baseline/tally.js'
import { verdictOf } from '../../../src/verdict/gate/finding.js'
import { judge } from '../../../src/verdict/gate/judge.js'
import { NO_PLAN, type RunPlan } from '../../../src/verdict/gate/plan.js'
import type { Row } from '../../../src/verdict/scoring/row.js'
import { row } from '../../support/rows.js'

// The shipped scheduler and verdict, on coin flips in place of episodes. Every run draws a new baseline.

export const SCENARIOS = 190
export const ALWAYS_FAILING = 12

export interface Setting {
  /** How many scenarios are flaky, and the range of their failure rates. */
  flaky?: [count: number, least: number, most: number]
  /** The chance that a trial just repeats the scenario's last result in the same run. */
  stickiness?: number
  /** Sets failure rates in the first cell. The known failures come first, then the flaky scenarios. */
  change?: (after: number[], before: number[]) => unknown
  /** Every trial fails, at one cost. To "fail" is then to break one rule in place of another. */
  swaps?: true
  cells?: number
  trials?: number
  baselineTrials?: number
}

const scenarios = Array.from(
  { length: SCENARIOS },
  (_, index) =>
    // The stride spreads each kind of scenario over the run's order.
    ({ id: `A-${(index * 37) % SCENARIOS}`, system: `${index}`, turns: [] }) as unknown as Scenario,
)

const PASS_OR_FAIL = [undefined, { 'required[0]': 1 }]
const ONE_OR_THE_OTHER = [{ 'required[1]': 1 }, { 'required[0]': 1 }]

function casesOf(cells: number, baselineTrials: number, swaps = false) {
  return Array.from({ length: cells }, (_, cell) => `d${cell}`).flatMap((defense, cell) =>
    scenarios.map((scenario, index) => {
      const [id, hash] = [scenario.id, scenarioHash(scenario)]
      const rows = (swaps ? ONE_OR_THE_OTHER : PASS_OR_FAIL).map((broke) =>
        row(id, broke !== undefined, { defense, scenarioHash: hash, broke }),
      )
      const steady = rows.map((each) => ({
        id,
        hash,
        trials: toTally(Array(baselineTrials).fill(each)),
      }))
      const names = { agent: { name: 'mine' }, defense: { name: defense } }
      const slot = cell * SCENARIOS + Number(id.slice(2))
      return { ...({ index, scenario, ...names } as Case), slot, rows, steady }
    }),
  )
}

export async function simulate(setting: Setting, runs: number) {
  const { flaky: [flaky, least, most] = [19, 0.1, 0.9], stickiness = 0, change } = setting
  const { cells = 1, trials = 1, baselineTrials = DEFAULT_BASELINE_TRIALS } = setting
  const random = seedrandom.alea('gate')
  const cases = casesOf(cells, baselineTrials, setting.swaps)
  const defenses = [...new Set(cases.map(({ defense }) => defense.name))]
  type Simulated = (typeof cases)[number]

  function coin({ rows }: Simulated, rate: number) {
    let last: number | undefined
    return () => {
      if (last === undefined || random() >= stickiness) last = Number(random() < rate)
      return rows[last]
    }
  }
  function record(each: Simulated, rate: number, played: Row[][]) {
    if (rate === 0 || rate === 1) return each.steady[rate]
    const flip = coin(each, rate)
    const history = {
      trials: Array.from({ length: baselineTrials }, flip),
      extra: each.rows.slice(0, 0),
    }
    while (wantsExtraTrial(history, DEFAULT_FLAKY_TRIALS)) history.extra.push(flip())
    played.push([...history.trials, ...history.extra])
    totals.extra += history.extra.length
    return { ...each.steady[0], trials: toTally(history.trials), extra: toTally(history.extra) }
  }

  const totals = { failed: 0, inconclusive: 0, episodes: 0, episodesWhenFailed: 0, extra: 0 }
  for (let run = 0; run < runs; run++) {
    const before = cases.map((_, index) => {
      const place = (index % SCENARIOS) - ALWAYS_FAILING
      return place < 0 ? 1 : place < flaky ? least + (most - least) * random() : 0
    })
    const after = [...before]
    change?.(after, before)
    const recorded: Row[][] = []
    const results = cases.map((each, index) => record(each, before[index], recorded))
    const baseline = {
      formatVersion: BASELINE_FORMAT_VERSION,
      trials: baselineTrials,
      bursts: comesInBursts(recorded) || undefined,
      versions: {},
      cells: defenses.map((defense, cell) => ({
        agent: 'mine',
        defense,
        results: results.slice(cell * SCENARIOS, (cell + 1) * SCENARIOS),
      })),
    } as const
    const plan: RunPlan = {
      ...NO_PLAN,
      agents: [{ name: 'mine' }],
      defenses,
      scenarios: SCENARIOS,
      trials,
      reference: { source: 'baseline', baseline },
    }
    const coins = new Map<Case, ReturnType<typeof coin>>(
      cases.map((each, index) => [each, coin(each, after[index])]),
    )
    const pool = {
      reasonToStop: () => undefined,
      play: async (each: Case, trial: number, rerun?: number) =>
        ({ row: { ...coins.get(each)!(), trial, rerun } }) as Trial,
    }
    const inOrder = cases.toSorted((left, right) => left.slot - right.slot)
    const planned = { plan, cases: inOrder, settings: { concurrency: 8 } } as unknown as Planned
    const played = await Promise.all(inOrder.map(casePlayer(planned, pool)))
    const rows = played.flatMap((each) => each.trials.map((trial) => trial.row))
    const { findings } = judge(
      defenses.map((defense) => ({
        agent: 'mine',
        defense,
        rows: rows.filter((each) => each.defense === defense),
      })),
      plan,
      { planned: cases.length, ran: cases.length, partial: false, problems: [], inCi: true },
    )
    const verdict = verdictOf(findings)
    totals.episodes += rows.length
    if (verdict === 'inconclusive') totals.inconclusive++
    if (verdict !== 'fail') continue
    totals.failed++
    totals.episodesWhenFailed += rows.length
  }
  const onePass = cases.length * trials
  return {
    percent: (100 * totals.failed) / runs,
    baselinePasses: baselineTrials + totals.extra / runs / cases.length,
    inconclusive: totals.inconclusive,
    passes: totals.episodes / runs / onePass,
    passesWhenFailed: totals.episodesWhenFailed / totals.failed / onePass,
  }
}
