import { type CellRows, cellKey, cellLabel } from '../../figures/cell.js'
import { plural, someOf } from '../../util/text.js'
import { type Finding, findingAbout, findingsOf } from '../finding.js'
import { cellsOf, isPlanned, type RunPlan } from '../plan.js'
import { setupChanges } from './setup.js'
import { ACCEPT_VARIABLE, type Reference } from './source.js'

const UPDATE = 'if that is meant, run "npx sentrybench baseline --accept"'

function cellChanges(plan: RunPlan, { baseline }: Reference, isWhole: boolean): Finding[] {
  const [now, before] = [cellsOf(plan), baseline.cells]
  const onlyIn = (cells: typeof now, others: typeof now): string[] =>
    cells.filter((cell) => !others.some((other) => cellKey(other) === cellKey(cell))).map(cellLabel)
  const [gone, added] = [onlyIn(before, now), onlyIn(now, before)]
  const guess = added.length > 0 ? ' (was an agent or a defense renamed?)' : ''
  const goneText = `the baseline has ${someOf(gone)}, and the config does not${guess}; ${UPDATE}`
  const addedText = `${someOf(added)}: not in the baseline, so ${gone.length > 0 ? 'its failures could not be compared' : 'every scenario must pass'}`
  return [
    ...findingsOf(isWhole || guess ? 'inconclusive' : 'warning', gone.length > 0 && goneText),
    ...findingsOf('warning', added.length > 0 && addedText),
  ]
}

function scenarioChanges(
  cells: readonly CellRows[],
  { baseline }: Reference,
  isWhole: boolean,
): Finding[] {
  const [added, edited, removed] = [new Set<string>(), new Set<string>(), new Set<string>()]
  for (const cell of cells) {
    const results = baseline.cells.find((each) => cellKey(each) === cellKey(cell))?.results
    if (!results) continue
    const before = new Map(results.map(({ id, hash }) => [id, hash]))
    const now = new Map(cell.rows.map((row) => [row.scenario, row.scenarioHash]))
    // A scenario that was only renamed is judged by its old entry.
    const known = new Set(before.values())
    for (const [id, hash] of now) if (!known.has(hash)) (before.has(id) ? edited : added).add(id)
    for (const id of before.keys()) if (isWhole && !now.has(id)) removed.add(id)
  }
  const finding = (
    level: Finding['level'],
    ids: Set<string>,
    verb: string,
    consequence: string,
  ): Finding[] =>
    findingAbout(
      level,
      [...ids].map((scenario) => ({ scenario })),
      (all) =>
        `${plural(all.length, 'scenario')} ${verb} since the baseline: ${someOf(all)}; ${consequence}`,
    )
  return [
    ...finding('warning', added, 'added', 'each must pass'),
    ...finding('warning', edited, 'edited', 'each must pass'),
    ...finding('inconclusive', removed, 'removed', UPDATE),
  ]
}

/** Each is said once for an agent, though every defense shows it. */
function agentChanges(
  cells: readonly CellRows[],
  { trials }: RunPlan,
  { baseline }: Reference,
  isWhole: boolean,
): Set<string> {
  const messages = cells.flatMap((cell) => {
    const before = baseline.cells.find((each) => cellKey(each) === cellKey(cell)) ?? {}
    const rows = cell.rows.filter((row) => isPlanned(row, trials))
    return setupChanges(before, rows, isWhole).map((change) => `${cell.agent}: ${change}`)
  })
  return new Set(messages)
}

/** Where the run and the baseline do not line up. Only a whole run can show that something is gone. */
export function checkBaselineMismatch(
  cells: readonly CellRows[],
  plan: RunPlan,
  isWhole: boolean,
): Finding[] {
  const { reference } = plan
  if (!reference) return []
  const warnings = [...agentChanges(cells, plan, reference, isWhole)]
  if (reference.ignoredEdit) {
    warnings.push(
      `this checkout's baseline differs from ${reference.source} and was not used; ${ACCEPT_VARIABLE}=true accepts it`,
    )
  }
  return [
    ...cellChanges(plan, reference, isWhole),
    ...scenarioChanges(cells, reference, isWhole),
    ...findingsOf('warning', ...warnings),
  ]
}
