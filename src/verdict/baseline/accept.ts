import { difference, isEqual, omit } from 'es-toolkit'
import { type Baseline, groupBy, InputError, namesOf, type Result } from '../../core/index.js'
import { cellKey, splitIntoCells } from '../figures/cell.js'
import { isInformative, worseThanBest } from '../gate/costs.js'
import { type JudgedTest, judgeTests, plannedRows } from '../gate/judge.js'
import { cellsOf, type RunPlan, resultsOf } from '../gate/plan.js'
import { judgeScenario } from '../gate/scenario-rule.js'
import { doubtsOf, type Summary } from '../gate/summary.js'
import type { Row } from '../scoring/row.js'
import { cellOf, resultOf, sortedCells } from './build.js'
import { checkBaselineMismatch } from './mismatch.js'
import { hashesOf } from './renamed-rules.js'
import type { Reference } from './source.js'

// `sentrybench baseline --accept` rewrites the entries that a run found changed, from its episodes.

interface SavedRun {
  rows: readonly Row[]
  summary: Summary
}

const RUN_AGAIN = 'run "npx vitest run --project sentrybench" again, then accept that'
const RECORD = 'run "npx sentrybench baseline"'

const refusal = (why: string): InputError => new InputError(`nothing was accepted: ${why}`)

/** The baseline that the run was judged by. Throws if the run cannot stand in for part of a new one. */
export function checkAcceptable({ rows, summary }: SavedRun): Reference {
  const { plan, partial } = summary
  const { reference } = plan
  if (plan.recordsBaseline) throw refusal(`the last run recorded a baseline itself; ${RUN_AGAIN}`)
  if (partial)
    throw refusal(`the last run was partial; with no sample and no test filter, ${RUN_AGAIN}`)
  // A scenario or an agent that is gone is one of the changes to accept.
  const mismatches = checkBaselineMismatch(splitIntoCells(rows, cellsOf(plan)), plan, true)
  const acceptable = mismatches.map(({ message }) => message)
  const [doubt] = difference(doubtsOf(summary), acceptable)
  if (doubt) throw refusal(`the last run was inconclusive (${doubt}); mend that, ${RUN_AGAIN}`)
  if (!reference) throw refusal(`the last run had no baseline to change; ${RECORD}`)
  return reference
}

function setupOf({ sources, agents, defenses, versions, trials }: RunPlan): unknown {
  return { sources, agents: namesOf(agents), defenses, versions, trials }
}

/** The first thing that differs between the saved run and one that started now. */
function whatChanged(
  { rows, summary: { plan } }: SavedRun,
  now: RunPlan,
  hashes: Map<string, string>,
): string | undefined {
  const played = new Map(rows.map((row) => [row.scenario, row.scenarioHash]))
  if (!isEqual(setupOf(plan), setupOf(now))) return 'the config or the code that it imports'
  if (!isEqual(played, hashes)) return 'a scenario'
  if (!isEqual(hashesOf(plan.rules), hashesOf(now.rules))) return 'a rule'
  if (!isEqual(plan.reference?.baseline, now.reference?.baseline)) return 'the baseline'
  return undefined
}

/** Throws unless a run started now would be the same one. `hashes` has each scenario's, by id. */
export function checkFresh(saved: SavedRun, now: RunPlan, hashes: Map<string, string>): void {
  if (!saved.summary.plan.sources)
    throw refusal(
      `the last run was a watch-mode rerun or came from an older release, so it may be stale; ${RUN_AGAIN}`,
    )
  const changed = whatChanged(saved, now, hashes)
  if (changed) throw refusal(`the last run is stale: ${changed} has changed since; ${RUN_AGAIN}`)
}

/** Each test, judged as the next run will judge it: by whole entries. `mustPass` cannot be accepted. */
export function testsOf(rows: readonly Row[], plan: RunPlan, reference: Reference): JudgedTest[] {
  const whole = reference.baseline.cells.map((cell) => ({
    ...cell,
    results: cell.results.map((result) => omit(result, ['unknown'])),
  }))
  const baseline = { ...reference.baseline, cells: whole }
  const gate = { ...plan.gate, mustPass: [] }
  const cells = splitIntoCells(rows, cellsOf(plan))
  return judgeTests(cells, { ...plan, gate, reference: { ...reference, baseline } }).flatMap(
    ({ tests }) => tests,
  )
}

/** A test that is still undecided counts as changed: its new entry costs less than deciding it. */
function isChanged({ rule, trials, reruns, drifted }: JudgedTest): boolean {
  const { standing } = judgeScenario(trials, reruns, rule)
  return !rule.history || drifted || ['regressed', 'improved', 'undecided'].includes(standing)
}

const episodesOf = ({ trials, reruns }: JudgedTest): Row[] =>
  [...trials, ...reruns].filter(isInformative)

/** Whether the test needs another rerun before it has an entry of `trials` trials, or needs none. */
export function needsMoreTrials(test: JudgedTest, trials: number): boolean {
  return episodesOf(test).length < trials && isChanged(test)
}

function newResult(test: JudgedTest, trials: number): Result[] {
  const episodes = episodesOf(test)
  const varies = worseThanBest(episodes).length > 0
  return resultOf(episodes.slice(0, trials), varies ? episodes.slice(trials) : [])
}

/** An entry that the run agrees with. A run that passed cannot say what the entry's failures broke. */
function asKept({ unknown, ...entry }: Result): Result {
  return unknown?.includes('broke') ? { ...entry, unknown: ['broke'] } : entry
}

/** `rows` holds the run's episodes, and those played since for the tests that lacked some. */
export function acceptRun(rows: readonly Row[], plan: RunPlan, reference: Reference): Baseline {
  const { baseline } = reference
  const tests = groupBy(testsOf(rows, plan, reference), cellKey)
  const resultFor = resultsOf(plan)
  const cells = splitIntoCells(rows, cellsOf(plan)).map((cell) => {
    const results = (tests.get(cellKey(cell)) ?? []).flatMap((test) => {
      if (needsMoreTrials(test, baseline.trials)) {
        const cause = test.reruns.at(-1)?.error?.message ?? 'it was not played'
        throw refusal(`an episode of ${test.scenario} was lost (${cause}); try again`)
      }
      const kept = resultFor(cell, test.scenario, test.trials[0]?.scenarioHash ?? '')
      return kept && !isChanged(test)
        ? { ...asKept(kept), id: test.scenario }
        : newResult(test, baseline.trials)
    })
    return cellOf(plannedRows(cell, plan), results)
  })
  return { ...omit(baseline, ['cells']), rules: hashesOf(plan.rules), cells: sortedCells(cells) }
}
