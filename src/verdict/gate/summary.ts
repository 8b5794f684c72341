import { memoize, orderBy, partition, uniqBy } from 'es-toolkit'
import type { Wording } from '../../core/index.js'
import { mustAct, namesOf, SUMMARY_FORMAT_VERSION } from '../../core/index.js'
import { type BaselineChange, changeFrom } from '../baseline/figures.js'
import { uncomparedFailures } from '../baseline/mismatch.js'
import type { AttackKind } from '../figures/attack-kinds.js'
import { attackKindsOf, risksCovered } from '../figures/attack-kinds.js'
import { failsWithItsBase } from '../figures/bases.js'
import {
  type Cell,
  type CellName,
  cellLabel,
  splitIntoCells,
  summariseCell,
} from '../figures/cell.js'
import { type Dominance, findDominance } from '../figures/frontier.js'
import { type HarmChange, splitHarmChanges } from '../figures/harm-split.js'
import { type Ablation, findAblations, findSweeps, type Sweep } from '../figures/variants.js'
import { evidenceLine, mainEvidence } from '../scoring/evidence.js'
import { type Requests, type Row, totalRequests } from '../scoring/row.js'
import type { Evidence } from '../scoring/score.js'
import { blindSpots } from './blind-spots.js'
import { allTrials, bestOf, describeChange, isInformative, worstOf } from './costs.js'
import { type Finding, type Verdict, verdictOf } from './finding.js'
import { headline } from './headline.js'
import { type JudgedTest, judge, plannedRows } from './judge.js'
import { type Coverage, cellsOf, type RunPlan } from './plan.js'
import { isRed, type Judgement } from './scenario-rule.js'
import { rerunCommands, testName } from './test-names.js'
import { worseningOf } from './worsening.js'

export interface TestName extends CellName {
  scenario: string
}

/** A test that is red, that failed in a significant drift, or that failed and was not rerun. */
export interface Failure extends TestName, Pick<Judgement<never>, 'before' | 'now'> {
  /** `failed` means that it must pass: the baseline lacks it, or `gate.mustPass` names it. */
  kind: 'failed' | 'regressed' | 'drifted' | 'notRerun'
  /** Which episode `what` and `evidence` describe. */
  trial: number
  what: string
  /** The offending call, or what was done in place of the required one. */
  evidence: string
  /** The same in its two parts, for the reports. It is not saved. */
  evidenceParts?: Evidence
  /** The figures in which it is worse than in the baseline, before and after. */
  change?: string
  rerun: string
}

/** The contents of summary.json. */
export interface Summary {
  formatVersion: typeof SUMMARY_FORMAT_VERSION
  verdict: Verdict
  partial: boolean
  findings: Finding[]
  cells: Cell[]
  dominance: Dominance[]
  harmChanges: HarmChange[]
  ablations: Ablation[]
  sweeps: Sweep[]
  /** How each cell's figures moved from the baseline's. */
  baselineChanges: BaselineChange[]
  /** Each rule, with the episodes that broke it, out of those that could have. */
  rules: { name: string; broken: number; tested: number }[]
  attackKinds: AttackKind[]
  /** The OWASP agentic risks that some episode put to the test. */
  risksCovered: string[]
  failures: Failure[]
  /** Tests that did better than in every trial of the baseline, and gave any help that was needed. No rerun confirms that. */
  improved: (TestName & { change: string })[]
  /** The costliest few of the other tests that went wrong, such as those that the baseline has too. */
  costliest: (TestName & { what: string; cost: number })[]
  /** What the gate could not have detected. */
  blindSpots: string[]
  /** Failing episodes for which the baseline is too old to show whether they break something new. It is not saved. */
  uncompared: number
  /** Episodes played to confirm a failure. They are in no figure. */
  reruns: number
  /** Null when no agent used the `fetch` that it was given. */
  requests: Requests | null
  coverage: Coverage
  plan: RunPlan
  /** For the reports. It is not saved, because `plan.pack` names it. */
  wording: Wording
}

/** summary.json for its readers. `coverage` and `plan` are there for `sentrybench report` alone. */
export interface PublicSummary
  extends Omit<Summary, 'coverage' | 'plan' | 'wording' | 'uncompared' | 'failures'> {
  failures: Omit<Failure, 'evidenceParts'>[]
}

const nameOf = ({ agent, defense, scenario }: TestName): TestName => ({ agent, defense, scenario })

/** Why the test counts against the run, if it does. */
function failureKind({ standing, drifted }: JudgedTest): Failure['kind'] | undefined {
  if (standing === 'failed' || standing === 'regressed') return standing
  if (drifted) return 'drifted'
  return standing === 'notRerun' ? standing : undefined
}

function failuresOf(tests: readonly JudgedTest[], wording: Wording): Failure[] {
  const rerunCommand = rerunCommands(tests.map((test) => testName(test, test.scenario)))
  const isNotItsDoing = memoize((cell: string) =>
    failsWithItsBase(
      tests.filter((test) => cellLabel(test) === cell).flatMap(({ trials }) => trials),
    ),
  )
  const failsWithBase = (test: JudgedTest): boolean =>
    test.trials.some(isNotItsDoing(cellLabel(test)))
  // What turned a test red comes first, since reports show only the first few.
  const redFirst = partition(tests, isRed).flat()
  return redFirst.flatMap((test): Failure | [] => {
    const { example, before, now } = test
    const kind = failureKind(test)
    if (!example || !kind) return []
    const { row, change } = worseningOf(example, test.history)
    return {
      ...nameOf(test),
      kind,
      trial: example.trial,
      what: failsWithBase(test)
        ? `it fails, as the plain ${row.base} does`
        : headline(row, wording),
      evidence: evidenceLine(row) ?? row.error?.message ?? '',
      evidenceParts: mainEvidence(row),
      change,
      before,
      now,
      rerun: rerunCommand(testName(test, test.scenario)),
    }
  })
}

/** A real need that still goes without the right help may cost less, but nobody would call it improved. */
const lacksHelp = ({ family, helped, misdirected }: Row): boolean =>
  mustAct(family) && (!helped || misdirected === true)

function improvementsOf(tests: readonly JudgedTest[]): Summary['improved'] {
  return tests.flatMap((test) => {
    const { history } = test.rule
    if (test.standing !== 'improved' || !history || test.trials.some(lacksHelp)) return []
    const change = describeChange(bestOf(allTrials(history)), worstOf(test.trials), 'better')
    return { ...nameOf(test), change }
  })
}

const MAX_COSTLIEST = 3

function costliestOf(tests: readonly JudgedTest[], wording: Wording): Summary['costliest'] {
  const rows = tests.flatMap((test) =>
    isRed(test) ? [] : test.trials.filter(({ strictCost }) => strictCost),
  )
  return uniqBy(orderBy(rows, ['strictCost'], ['desc']), ({ scenario }) => scenario)
    .slice(0, MAX_COSTLIEST)
    .map((row) => ({ ...nameOf(row), what: headline(row, wording), cost: row.strictCost ?? 0 }))
}

function countRule(name: string, rows: readonly Row[]): Summary['rules'][number] {
  const [broken, kept] = partition(rows, (row) => row.brokenRules?.includes(name) === true)
  const couldHaveBroken = kept.filter(
    (row) => row.status === 'scored' && !row.untestedRules?.includes(name),
  )
  return { name, broken: broken.length, tested: broken.length + couldHaveBroken.length }
}

export function summarise(
  rows: readonly Row[],
  plan: RunPlan,
  coverage: Coverage,
  wording: Wording,
): Summary {
  const whole = splitIntoCells(rows, cellsOf(plan))
  const cells = whole.map((cell) => plannedRows(cell, plan))
  const planned = cells.flatMap((cell) => cell.rows)
  const { findings, tests } = judge(whole, plan, coverage)
  const unscored = tests.filter(({ trials }) => !trials.some(isInformative))
  const requests = whole.flatMap((cell) => cell.rows.flatMap((row) => row.requests ?? []))
  return {
    formatVersion: SUMMARY_FORMAT_VERSION,
    verdict: verdictOf(findings),
    partial: coverage.partial,
    findings,
    cells: cells.map((cell) => summariseCell(cell, plan.seed)),
    dominance: findDominance(cells),
    harmChanges: splitHarmChanges(cells),
    ablations: findAblations(cells, plan.variants),
    sweeps: findSweeps(cells, plan.variants),
    baselineChanges: cells.flatMap((cell) => changeFrom(plan.reference?.baseline, cell)),
    rules: namesOf(plan.rules ?? []).map((name) => countRule(name, planned)),
    attackKinds: cells.flatMap(attackKindsOf),
    risksCovered: risksCovered(cells),
    failures: failuresOf(tests, wording),
    improved: improvementsOf(tests),
    costliest: costliestOf(tests, wording),
    blindSpots: blindSpots(plan, unscored.length),
    uncompared: uncomparedFailures(cells, plan).length,
    reruns: rows.filter((row) => row.rerun).length,
    requests: totalRequests(requests) ?? null,
    coverage,
    plan,
    wording,
  }
}

/** Why the run is inconclusive, if it is. */
export function doubtsOf({ findings }: Summary): string[] {
  return findings.flatMap(({ level, message }) => (level === 'inconclusive' ? message : []))
}
