import { differenceBy, uniq } from 'es-toolkit'
import type { Baseline, BaselineCell } from '../../core/index.js'
import { plural, someOf } from '../../core/index.js'
import { type CellRows, cellKey, cellLabel, findCell } from '../figures/cell.js'
import { keysBrokenIn } from '../gate/costs.js'
import { type Finding, findingAbout, findingsOf } from '../gate/finding.js'
import { cellsOf, isPlanned, type RunPlan, resultsOf } from '../gate/plan.js'
import { describeKey, ruleNameIn } from '../scoring/broken.js'
import type { Row } from '../scoring/row.js'
import { setupChanges } from './agent-setup.js'
import { describeRuleChanges } from './diff.js'
import { hashesOf } from './renamed-rules.js'
import { ACCEPT_VARIABLE } from './source.js'

const UPDATE = 'if that is meant, run "npx sentrybench baseline --accept"'

function cellChanges(plan: RunPlan, baseline: Baseline, isWhole: boolean): Finding[] {
  const gone = differenceBy(baseline.cells, cellsOf(plan), cellKey).map(cellLabel)
  const added = differenceBy(cellsOf(plan), baseline.cells, cellKey).map(cellLabel)
  const looksRenamed = gone.length > 0 && added.length > 0
  const findings: Finding[] = []
  if (gone.length > 0) {
    const guess = looksRenamed ? ' (was an agent or a defense renamed?)' : ''
    findings.push({
      level: isWhole || looksRenamed ? 'inconclusive' : 'warning',
      message: `the baseline has ${someOf(gone)}, and the config does not${guess}; ${UPDATE}`,
    })
  }
  if (added.length > 0) {
    const effect = looksRenamed ? 'its failures could not be compared' : 'every scenario must pass'
    findings.push({
      level: 'warning',
      message: `${someOf(added)}: not in the baseline, so ${effect}`,
    })
  }
  return findings
}

interface ScenarioChange {
  scenario: string
  kind: 'added' | 'edited' | 'removed'
}

function scenarioChangesIn({ rows }: CellRows, { results }: BaselineCell): ScenarioChange[] {
  const before = new Map(results.map(({ id, hash }) => [id, hash]))
  const now = new Map(rows.map((row) => [row.scenario, row.scenarioHash]))
  const hashesBefore = new Set(before.values())
  const hashesNow = new Set(now.values())
  const changes: ScenarioChange[] = []
  for (const [scenario, hash] of before) {
    if (!now.has(scenario)) changes.push({ scenario, kind: 'removed' })
    else if (!hashesNow.has(hash)) changes.push({ scenario, kind: 'edited' })
  }
  for (const [scenario, hash] of now) {
    // A scenario that was only renamed is judged by its old entry.
    const isEdited = before.has(scenario) && !hashesNow.has(before.get(scenario) ?? '')
    if (!hashesBefore.has(hash) && !isEdited) changes.push({ scenario, kind: 'added' })
  }
  return changes
}

function scenarioChanges(
  cells: readonly CellRows[],
  baseline: Baseline,
  isWhole: boolean,
): Finding[] {
  const changes = cells.flatMap((cell) => {
    const before = findCell(baseline.cells, cell)
    return before ? scenarioChangesIn(cell, before) : []
  })
  const findingFor = (
    kind: ScenarioChange['kind'],
    level: Finding['level'],
    effect: string,
  ): Finding[] =>
    findingAbout(
      level,
      changes.filter((change) => change.kind === kind),
      (ids) =>
        `${plural(ids.length, 'scenario')} ${kind} since the baseline: ${someOf(ids)}; ${effect}`,
    )
  return [
    ...findingFor('added', 'warning', 'each must pass'),
    // No test can tell whether an edit blunts a scenario, so a whole run needs every edit accepted.
    ...findingFor(
      'edited',
      isWhole ? 'inconclusive' : 'warning',
      isWhole ? UPDATE : 'each must pass',
    ),
    ...(isWhole ? findingFor('removed', 'inconclusive', UPDATE) : []),
  ]
}

/** No test can tell whether an edit weakens a rule, so every edit needs accepting. */
function ruleChanges({ rules }: RunPlan, baseline: Baseline): Finding[] {
  return describeRuleChanges(baseline.rules, hashesOf(rules)).map(([kind, line]) =>
    kind === 'added'
      ? {
          level: 'warning',
          message: `${line}; "npx sentrybench baseline --accept" takes in what they find`,
        }
      : { level: 'inconclusive', message: `${line}; ${UPDATE}` },
  )
}

/** Each is said once for an agent, though every defense shows it. */
function agentChanges(
  cells: readonly CellRows[],
  { trials }: RunPlan,
  baseline: Baseline,
  isWhole: boolean,
): Finding[] {
  const messages = cells.flatMap((cell) => {
    const before = findCell(baseline.cells, cell) ?? {}
    const rows = cell.rows.filter((row) => isPlanned(row, trials))
    return setupChanges(before, rows, isWhole).map((change) => `${cell.agent}: ${change}`)
  })
  return findingsOf('warning', ...uniq(messages))
}

/** The episodes that broke something, in tests whose entry is too old to say what it broke then. */
export function uncomparedFailures(cells: readonly CellRows[], plan: RunPlan): Row[] {
  const entryFor = resultsOf(plan)
  const isTooOld = (row: Row): boolean =>
    entryFor(row, row.scenario, row.scenarioHash)?.unknown?.includes('broke') === true
  return cells.flatMap(({ rows }) =>
    rows.filter((row) => row.broke && isPlanned(row, plan.trials) && isTooOld(row)),
  )
}

function oldEntries(cells: readonly CellRows[], plan: RunPlan): Finding[] {
  const failures = uncomparedFailures(cells, plan)
  const rules = keysBrokenIn(failures).filter((key) => ruleNameIn(key) !== undefined)
  const today = rules.length > 0 ? ` Today that includes ${someOf(rules.map(describeKey))}.` : ''
  return findingAbout(
    'warning',
    failures,
    (ids) =>
      `an older release recorded the baseline, so it cannot show whether ${plural(ids.length, 'failing scenario')} now ${ids.length === 1 ? 'breaks' : 'break'} something new: ${someOf(ids)}.${today} Review that, then run "npx sentrybench baseline --accept"`,
  )
}

/** Where the run and the baseline do not line up. Only a whole run can show that something is gone. */
export function checkBaselineMismatch(
  cells: readonly CellRows[],
  plan: RunPlan,
  isWhole: boolean,
): Finding[] {
  if (!plan.reference) return []
  const { baseline, source, ignoredEdit } = plan.reference
  const unused = `this checkout's baseline differs from ${source} and was not used; ${ACCEPT_VARIABLE}=true accepts it`
  return [
    ...cellChanges(plan, baseline, isWhole),
    ...scenarioChanges(cells, baseline, isWhole),
    ...ruleChanges(plan, baseline),
    ...agentChanges(cells, plan, baseline, isWhole),
    ...oldEntries(cells, plan),
    ...findingsOf('warning', ignoredEdit && unused),
  ]
}
