import { partition } from 'es-toolkit'
import { groupBy, plural, someOf } from '../../core/index.js'
import { checkBaselineMismatch } from '../baseline/mismatch.js'
import { type CellName, type CellRows, cellLabel } from '../figures/cell.js'
import { lackedAnswer, type Row } from '../scoring/row.js'
import { isInformative } from './costs.js'
import { type Drift, findDrifts } from './drift.js'
import { checkEnforcement } from './enforcement.js'
import { type Finding, findingAbout, findingsOf } from './finding.js'
import { checkHealth, hasLostFamily } from './health.js'
import { checkLimits } from './limits.js'
import {
  type ByTest,
  type Coverage,
  driftComparisons,
  isPlanned,
  policiesOf,
  type RunPlan,
} from './plan.js'
import { isRed, type Judgement, judgeScenario, type TestPolicy } from './scenario-rule.js'
import { checkBases, checkResultPaths, checkUnanswered } from './test-faults.js'
import { checkUnproven } from './unproven.js'

const NO_CONFIG =
  'no sentrybench.config.ts was found, so this run tested the built-in reference agent and none of yours; to add one: npx sentrybench init'

const NOTHING_RAN =
  'no scenario ran; check the -t pattern, tags and file filters on the command line'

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

/** What a partial run judges: a sample, the tests that a filter left, or both. */
function describePart({ planned, ran }: Coverage, { sampledFrom }: RunPlan): string {
  const testsThatRan = `the ${ran} of ${plural(planned, 'test')} that ran`
  if (!sampledFrom) return testsThatRan
  const sample = `a sample of the ${sampledFrom} scenarios`
  return ran < planned ? `${sample}, and ${testsThatRan}` : sample
}

function checkCoverage(coverage: Coverage, plan: RunPlan): Finding[] {
  const { ran, partial, withheld, problems, inCi } = coverage
  const findings = findingsOf('inconclusive', ...problems)
  if (ran === 0)
    return findings.length > 0 ? findings : findingsOf('inconclusive', withheld ?? NOTHING_RAN)
  if (!partial) return findings

  if (withheld) findings.push({ level: 'warning', message: withheld })
  const message = `partial run: this judges only ${describePart(coverage, plan)}`
  if (inCi && !plan.gate.allowPartial)
    findings.push({
      level: 'inconclusive',
      message: `${message}; in CI that needs gate.allowPartial`,
    })
  else findings.push({ level: 'warning', message })
  return findings
}

/** "2 scenarios failed: A-001, A-007", or no finding if there are no such tests. */
function findingFor(
  level: Finding['level'],
  tests: readonly JudgedTest[],
  what: string,
): Finding[] {
  return findingAbout(
    level,
    tests,
    (ids) => `${plural(ids.length, 'scenario')} ${what}: ${someOf(ids)}`,
  )
}

const whyRerunWasLost = ({ reruns }: JudgedTest): string =>
  reruns.findLast(({ error }) => error)?.error?.message ?? 'it was not played'

function checkTests(tests: readonly JudgedTest[], plan: RunPlan): Finding[] {
  const byStanding = groupBy(tests, ({ standing }) => standing)
  const thatAre = (standing: JudgedTest['standing']): JudgedTest[] => byStanding.get(standing) ?? []
  const undecidedByCause = [...groupBy(thatAre('undecided'), whyRerunWasLost)]
  const unscoredMustPass = tests.filter(
    ({ scenario, trials }) =>
      plan.gate.mustPass.includes(scenario) && trials.some(({ status }) => status !== 'scored'),
  )
  const lostToBaseline = plan.recordsBaseline
    ? tests.filter(({ trials }) => !trials.some(isInformative))
    : []
  return [
    ...findingFor('fail', thatAre('failed'), 'failed'),
    ...undecidedByCause.flatMap(([cause, undecided]) =>
      findingFor(
        'inconclusive',
        undecided,
        `got worse, and a confirming rerun was lost (${cause})`,
      ),
    ),
    ...findingFor('inconclusive', unscoredMustPass, 'in gate.mustPass went unscored'),
    ...findingFor('inconclusive', lostToBaseline, 'errored in every trial'),
  ]
}

/** Why it is no chance that these tests did worse. Empty where each was confirmed. */
function describeProof(confirmed: number, worse: number, drifts: JudgedCell['drifts']): string {
  if (confirmed === worse) return ''
  if (confirmed > 0)
    return `; reruns confirmed ${confirmed} of them, which is enough to fail the run`
  if (drifts.length === 0) return '; no rerun was needed, because the run had already failed'
  const pValue = Math.min(...drifts.map((drift) => drift.pValue))
  const chance = pValue < 0.0001 ? 'p < 0.0001' : `p = ${pValue.toPrecision(2)}`
  return `; that is too many for chance (${chance})`
}

/** One finding for every test that did worse: confirmed by reruns, part of a drift, or not rerun. */
function checkWorse(tests: readonly JudgedTest[], drifts: JudgedCell['drifts']): Finding[] {
  const [confirmed, others] = partition(tests, ({ standing }) => standing === 'regressed')
  const unconfirmed = others.filter(
    ({ standing, drifted }) => standing === 'notRerun' || (drifted && standing !== 'failed'),
  )
  const worse = [...confirmed, ...unconfirmed]
  const proof = describeProof(confirmed.length, worse.length, drifts)
  const proven = tests.filter(({ standing, drifted }) => standing === 'regressed' || drifted)
  if (proven.length > 0 && proven.every(({ example }) => example && lackedAnswer(example)))
    return findingFor('inconclusive', worse, 'cannot be judged until their lookups have answers')
  const level = confirmed.length > 0 || drifts.length > 0 ? 'fail' : 'warning'
  return findingAbout(
    level,
    worse,
    (ids) =>
      `${plural(ids.length, 'scenario')} got worse than the baseline: ${someOf(ids)}${proof}`,
  )
}

/** Where each of a cell's tests stands on its own. */
function judgeEachTest(cell: CellRows, plan: RunPlan, policyFor: ByTest<TestPolicy>): JudgedTest[] {
  const { agent, defense } = cell
  const byScenario = (rows: readonly Row[]): Map<string, Row[]> =>
    groupBy(rows, (row) => row.scenario)
  const rerunsById = byScenario(cell.rows.filter((row) => row.rerun))
  return [...byScenario(plannedRows(cell, plan).rows)].map(([scenario, trials]) => {
    const rule = policyFor(cell, scenario, trials[0]?.scenarioHash ?? '')
    const reruns = rerunsById.get(scenario) ?? []
    const judgement = judgeScenario(trials, reruns, rule)
    return { agent, defense, scenario, rule, trials, reruns, drifted: false, ...judgement }
  })
}

function driftsAmong(tests: readonly JudgedTest[], plan: RunPlan): JudgedCell['drifts'] {
  if (plan.gate.exact) return []
  const pairs = tests.flatMap((test) => {
    const { history } = test.rule
    return history ? { test, history, now: test.trials } : []
  })
  return findDrifts(pairs, driftComparisons(plan))
}

/** Where each test stands on its own, and whether its cell drifted. */
export function judgeTests(cells: readonly CellRows[], plan: RunPlan): JudgedCell[] {
  const policyFor = policiesOf(plan)
  return cells.map((cell) => {
    const tests = judgeEachTest(cell, plan, policyFor)
    const drifts = driftsAmong(tests, plan)
    for (const { test } of drifts.flatMap(({ worse }) => worse)) test.drifted = true
    return { cell, tests, drifts }
  })
}

const isUnrecorded = ({ error }: Row): boolean =>
  error?.source === 'unrecorded' || error?.source === 'withheld'

/**
 * A run that has failed needs no more reruns, so a missing one leaves no doubt. A rerun may be missing
 * because it was never played, or because the recorded run had stopped before it.
 */
function dropNeedlessReruns(judged: readonly JudgedCell[]): void {
  const hasFailed = judged.some(({ tests, drifts }) => drifts.length > 0 || tests.some(isRed))
  if (!hasFailed) return
  for (const test of judged.flatMap(({ tests }) => tests)) {
    if (test.standing !== 'undecided' || !test.reruns.every(isUnrecorded)) continue
    test.standing = 'notRerun'
    test.reruns = []
  }
}

const isWholeRun = ({ partial, ran, planned }: Coverage): boolean =>
  !partial && ran === planned && ran > 0

/** The findings about one agent under one defense, each with that cell's name. */
function checkCell(
  { cell, tests, drifts }: JudgedCell,
  plan: RunPlan,
  coverage: Coverage,
): Finding[] {
  const planned = plannedRows(cell, plan)
  const trials = cell.rows.filter((row) => !row.rerun)
  const neededReruns = tests.flatMap((test) => test.reruns)
  const hasGaps = coverage.problems.length > 0 || hasLostFamily(planned.rows)
  const findings = [
    ...checkWorse(tests, drifts),
    ...checkTests(tests, plan),
    ...checkUnproven(tests, plan),
    ...checkUnanswered(planned.rows),
    ...checkBases(planned.rows),
    ...checkLimits(planned, plan.gate, { isWhole: isWholeRun(coverage), hasGaps }),
    ...checkHealth([...trials, ...neededReruns], planned.rows),
  ]
  const { agent, defense } = cell
  return findings.map((finding) => ({
    ...finding,
    message: `${cellLabel(cell)}: ${finding.message}`,
    agent,
    defense,
  }))
}

/** Every reason to fail a run or to doubt it (none means a pass), and where each test stands. */
export function judge(
  cells: readonly CellRows[],
  plan: RunPlan,
  coverage: Coverage,
): { findings: Finding[]; tests: JudgedTest[] } {
  const judged = judgeTests(cells, plan)
  dropNeedlessReruns(judged)
  const allRows = cells.flatMap(({ rows }) => rows)
  const findings = [
    ...checkCoverage(coverage, plan),
    ...judged.flatMap((cell) => checkCell(cell, plan, coverage)),
    ...checkBaselineMismatch(cells, plan, isWholeRun(coverage)),
    ...findingsOf('warning', plan.noConfig && NO_CONFIG, ...(plan.warnings ?? [])),
    ...(isWholeRun(coverage) ? checkResultPaths(allRows) : []),
    ...checkEnforcement(allRows, plan.costSettings),
  ]
  return { findings, tests: judged.flatMap(({ tests }) => tests) }
}
