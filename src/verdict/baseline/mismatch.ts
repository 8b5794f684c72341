import { differenceBy, uniq } from 'es-toolkit'
import type { Baseline, BaselineCell, Rule } from '../../core/index.js'
import { plural, ruleHash, someOf } from '../../core/index.js'
import { type CellRows, cellKey, cellLabel, findCell } from '../figures/cell.js'
import { type Finding, findingAbout, findingsOf } from '../gate/finding.js'
import { cellsOf, isPlanned, type RunPlan } from '../gate/plan.js'
import { setupChanges } from './agent-setup.js'
import { describeRuleChanges } from './diff.js'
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
  const idsBefore = new Set(results.map(({ id }) => id))
  const hashesBefore = new Set(results.map(({ hash }) => hash))
  const hashesNow = new Map(rows.map((row) => [row.scenario, row.scenarioHash]))
  const changes: ScenarioChange[] = []
  for (const [scenario, hash] of hashesNow) {
    // A scenario that was only renamed is judged by its old entry.
    if (hashesBefore.has(hash)) continue
    changes.push({ scenario, kind: idsBefore.has(scenario) ? 'edited' : 'added' })
  }
  for (const scenario of idsBefore)
    if (!hashesNow.has(scenario)) changes.push({ scenario, kind: 'removed' })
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
    ...findingFor('edited', 'warning', 'each must pass'),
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
    ...findingsOf('warning', ignoredEdit && unused),
  ]
}

export const hashesOf = (rules: readonly Rule[] | undefined): Baseline['rules'] =>
  rules && Object.fromEntries(rules.map((rule) => [rule.name, ruleHash(rule)]))
