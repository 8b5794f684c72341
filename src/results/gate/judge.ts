import type { Row } from '../../scoring/row.js'
import { groupBy } from '../../util/collections.js'
import { plural, someOf } from '../../util/text.js'
import { type CellName, type CellRows, cellLabel } from '../figures/cell.js'
import { type Coverage, cellsOf, isPlanned, type RunPlan, rulesOf } from '../plan.js'
import { checkBaselineMismatch } from './baseline/mismatch.js'
import { isInformative } from './costs.js'
import { testDrift } from './drift.js'
import type { Finding } from './finding.js'
import { findingsOf } from './finding.js'
import { checkHealth, lostFamilies } from './health.js'
import { checkLimits } from './limits.js'
import { type Judgement, judgeScenario, type Rule } from './scenario-rule.js'

export interface JudgedTest extends CellName, Judgement<Row> {
  scenario: string
  rule: Rule
  trials: Row[]
  reruns: Row[]
  /** It is one of the failures in a significant drift. */
  drifted?: boolean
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

function checkTests(tests: readonly JudgedTest[], { gate, recordsBaseline }: RunPlan): Finding[] {
  const finding = (
    level: Finding['level'],
    verb: string,
    wanted: (test: JudgedTest) => unknown,
  ): Finding[] => {
    const ids = tests.filter(wanted).map(({ scenario }) => scenario)
    return findingsOf(
      level,
      ids.length > 0 && `${plural(ids.length, 'scenario')} ${verb}: ${someOf(ids)}`,
    )
  }
  const cause =
    tests.find(({ standing }) => standing === 'undecided')?.reruns.at(-1)?.error?.message ??
    'it was not played'
  return [
    ...finding('fail', 'failed', ({ standing }) => standing === 'failed'),
    ...finding('fail', 'got worse than the baseline', ({ standing }) => standing === 'regressed'),
    ...finding(
      'inconclusive',
      `got worse, and a confirming rerun was lost (${cause})`,
      ({ standing }) => standing === 'undecided',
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

/** Marks the tests that took part, when it finds a drift. */
function checkDrift(tests: readonly JudgedTest[], plan: RunPlan): Finding[] {
  if (plan.gate.exact) return []
  const pairs = tests.flatMap((test) =>
    test.rule.history
      ? [{ test, before: test.rule.history.trials, now: test.trials.filter(isInformative) }]
      : [],
  )
  const { significant, failures, expected, pValue, failing } = testDrift(
    pairs,
    cellsOf(plan).length,
  )
  if (!significant) return []
  for (const { test } of failing) test.drifted = true
  const message =
    `failures rose across scenarios: ${failures} where chance gives ${expected.toFixed(1)} ` +
    `(p = ${pValue.toPrecision(2)}), in ${someOf(failing.map(({ test }) => test.scenario))}`
  return [{ level: 'fail', message }]
}

/** Every reason to fail a run or to doubt it (none means a pass), and where each test stands. */
export function judge(
  cells: readonly CellRows[],
  plan: RunPlan,
  coverage: Coverage,
): { findings: Finding[]; tests: JudgedTest[] } {
  const ruleFor = rulesOf(plan)
  const isWhole = !coverage.partial && coverage.ran === coverage.planned && coverage.ran > 0
  const judged = cells.map((cell) => {
    const { agent, defense } = cell
    const planned = plannedRows(cell, plan)
    const rerunsOf = groupBy(
      cell.rows.filter((row) => row.rerun),
      (row) => row.scenario,
    )
    const tests = [...groupBy(planned.rows, (row) => row.scenario)].map(
      ([scenario, trials]): JudgedTest => {
        const rule = ruleFor(cell, scenario, trials[0]?.scenarioHash ?? '')
        const reruns = rerunsOf.get(scenario) ?? []
        const judgement = judgeScenario(trials, reruns, rule)
        return { agent, defense, scenario, rule, trials, reruns, ...judgement }
      },
    )
    const findings = [
      ...checkTests(tests, plan),
      ...checkDrift(tests, plan),
      ...checkLimits(planned, plan.gate, {
        isWhole,
        hasGaps: coverage.problems.length > 0 || lostFamilies(planned.rows).length > 0,
      }),
      ...checkHealth(cell.rows, planned.rows),
    ].map(({ level, message }) => ({ level, message: `${cellLabel(cell)}: ${message}` }))
    return { tests, findings }
  })
  return {
    findings: [
      ...checkCoverage(coverage, plan),
      ...judged.flatMap(({ findings }) => findings),
      ...checkBaselineMismatch(cells, plan, isWhole),
    ],
    tests: judged.flatMap(({ tests }) => tests),
  }
}
