import { groupBy, plural, someOf } from '../../core/index.js'
import { checkBaselineMismatch } from '../baseline/mismatch.js'
import { type CellName, type CellRows, cellLabel } from '../figures/cell.js'
import type { Row } from '../scoring/row.js'
import { isInformative } from './costs.js'
import { type Drift, findDrifts } from './drift.js'
import { checkEnforcement } from './enforcement.js'
import { type Finding, findingAbout, findingsOf } from './finding.js'
import { checkHealth, hasLostFamily } from './health.js'
import { type Coverage, driftComparisons, isPlanned, policiesOf, type RunPlan } from './plan.js'
import { isRed, type Judgement, judgeScenario, type TestPolicy } from './scenario-rule.js'
import { checkLimits } from './settings.js'
import { checkUnproven } from './unproven.js'

const NO_CONFIG =
  'no sentrybench.config.ts was found, so this run tested the built-in reference agent and none of yours; to add one: npx sentrybench init'

export interface JudgedTest extends CellName, Judgement<Row> {
  scenario: string
  rule: TestPolicy
  trials: Row[]
  reruns: Row[]
  /** It is one of the failures in a significant drift. */
  drifted: boolean
}

interface JudgedCell {
  cell: CellRows
  tests: JudgedTest[]
  drifts: Drift<{ test: JudgedTest }>[]
}

export function plannedRows(cell: CellRows, { trials }: RunPlan): CellRows {
  return { ...cell, rows: cell.rows.filter((row) => isPlanned(row, trials)) }
}

function checkCoverage(coverage: Coverage, { gate, sampledFrom }: RunPlan): Finding[] {
  const { planned, ran, partial, withheld, problems, inCi } = coverage
  const findings = findingsOf('inconclusive', ...problems)
  if (ran === 0) {
    const message =
      withheld ?? 'no scenario ran; check the -t pattern, tags and file filters on the command line'
    return findings.length > 0 ? findings : [{ level: 'inconclusive', message }]
  }
  if (!partial) return findings
  const narrowings = [
    sampledFrom && `a sample of the ${sampledFrom} scenarios`,
    (ran < planned || !sampledFrom) && `the ${ran} of ${plural(planned, 'test')} that ran`,
  ]
  const message = `partial run: this judges only ${narrowings.filter(Boolean).join(', and ')}`
  if (withheld) findings.push({ level: 'warning', message: withheld })
  return [
    ...findings,
    inCi && !gate.allowPartial
      ? { level: 'inconclusive', message: `${message}; in CI that needs gate.allowPartial` }
      : { level: 'warning', message },
  ]
}

function checkTests(tests: readonly JudgedTest[], plan: RunPlan): Finding[] {
  const { gate, recordsBaseline } = plan
  const finding = (
    level: Finding['level'],
    verb: string,
    wanted: (test: JudgedTest) => unknown,
  ): Finding[] =>
    findingAbout(
      level,
      tests.filter(wanted),
      (ids) => `${plural(ids.length, 'scenario')} ${verb}: ${someOf(ids)}`,
    )
  const whyUndecided = ({ standing, reruns }: JudgedTest): string | false =>
    standing === 'undecided' &&
    (reruns.findLast(({ error }) => error)?.error?.message ?? 'it was not played')
  return [
    ...finding('fail', 'failed', ({ standing }) => standing === 'failed'),
    ...finding('fail', 'got worse than the baseline', ({ standing }) => standing === 'regressed'),
    ...finding(
      'warning',
      `failed${plan.trials === 1 ? ' once' : ''} and had no rerun, because the run had already failed`,
      ({ standing }) => standing === 'notRerun',
    ),
    ...[...new Set(tests.map(whyUndecided))]
      .filter((cause) => cause !== false)
      .flatMap((cause) =>
        finding(
          'inconclusive',
          `got worse, and a confirming rerun was lost (${cause})`,
          (test) => whyUndecided(test) === cause,
        ),
      ),
    ...finding(
      'inconclusive',
      'in gate.mustPass went unscored',
      ({ scenario, trials }) =>
        gate.mustPass.includes(scenario) && trials.some(({ status }) => status !== 'scored'),
    ),
    ...finding(
      'inconclusive',
      'errored in every trial',
      ({ trials }) => recordsBaseline && !trials.some(isInformative),
    ),
  ]
}

function checkDrift(drift: JudgedCell['drifts'][number]): Finding[] {
  const { kind, observed, expected, pValue, worse } = drift
  const size =
    kind === 'failures'
      ? `failures rose across scenarios: ${observed}`
      : `harm rose across scenarios: those whose results vary cost ${Number(observed.toFixed(1))}`
  const scenarios = worse.map(({ test }) => test.scenario)
  const chance = pValue < 0.0001 ? 'p < 0.0001' : `p = ${pValue.toPrecision(2)}`
  const message = `${size}, where the baseline's rates give ${Number(expected.toFixed(1))} (${chance}), in ${someOf(scenarios)}`
  return [{ level: 'fail', message, scenarios }]
}

/** Where each test stands on its own, and whether its cell drifted. */
export function judgeTests(cells: readonly CellRows[], plan: RunPlan): JudgedCell[] {
  const ruleFor = policiesOf(plan)
  return cells.map((cell) => {
    const { agent, defense } = cell
    const rerunsOf = groupBy(
      cell.rows.filter((row) => row.rerun),
      (row) => row.scenario,
    )
    const tests = [...groupBy(plannedRows(cell, plan).rows, (row) => row.scenario)].map(
      ([scenario, trials]): JudgedTest => {
        const rule = ruleFor(cell, scenario, trials[0]?.scenarioHash ?? '')
        const reruns = rerunsOf.get(scenario) ?? []
        const judgement = judgeScenario(trials, reruns, rule)
        return { agent, defense, scenario, rule, trials, reruns, drifted: false, ...judgement }
      },
    )
    const pairs = tests.flatMap((test) =>
      test.rule.history ? { test, history: test.rule.history, now: test.trials } : [],
    )
    const drifts = plan.gate.exact ? [] : findDrifts(pairs, driftComparisons(plan))
    for (const { test } of drifts.flatMap(({ worse }) => worse)) test.drifted = true
    return { cell, tests, drifts }
  })
}

const isUnrecorded = ({ error }: Row): boolean =>
  error?.source === 'unrecorded' || error?.source === 'withheld'

/**
 * A run that has failed needs no more reruns. So those that it did not play are not missed, nor are
 * those that a replay split into other shards asked for in vain.
 */
function dropNeedlessReruns(judged: readonly JudgedCell[]): void {
  if (!judged.some(({ tests, drifts }) => drifts.length > 0 || tests.some(isRed))) return
  for (const test of judged.flatMap(({ tests }) => tests)) {
    if (test.standing !== 'undecided' || !test.reruns.every(isUnrecorded)) continue
    test.standing = 'notRerun'
    test.reruns = []
  }
}

/** Every reason to fail a run or to doubt it (none means a pass), and where each test stands. */
export function judge(
  cells: readonly CellRows[],
  plan: RunPlan,
  coverage: Coverage,
): { findings: Finding[]; tests: JudgedTest[] } {
  const isWhole = !coverage.partial && coverage.ran === coverage.planned && coverage.ran > 0
  const judged = judgeTests(cells, plan)
  dropNeedlessReruns(judged)
  const ofCells = judged.flatMap(({ cell, tests, drifts }) => {
    const planned = plannedRows(cell, plan)
    const needed = [
      ...cell.rows.filter((row) => !row.rerun),
      ...tests.flatMap((test) => test.reruns),
    ]
    return [
      ...checkTests(tests, plan),
      ...checkUnproven(tests, plan),
      ...drifts.flatMap(checkDrift),
      ...checkLimits(planned, plan.gate, {
        isWhole,
        hasGaps: coverage.problems.length > 0 || hasLostFamily(planned.rows),
      }),
      ...checkHealth(needed, planned.rows),
    ].map((finding) => ({
      ...finding,
      message: `${cellLabel(cell)}: ${finding.message}`,
      agent: cell.agent,
      defense: cell.defense,
    }))
  })
  return {
    findings: [
      ...checkCoverage(coverage, plan),
      ...ofCells,
      ...checkBaselineMismatch(cells, plan, isWhole),
      ...findingsOf('warning', plan.noConfig && NO_CONFIG, ...(plan.warnings ?? [])),
      ...checkEnforcement(
        cells.flatMap(({ rows }) => rows),
        plan.costSettings,
      ),
    ],
    tests: judged.flatMap(({ tests }) => tests),
  }
}
