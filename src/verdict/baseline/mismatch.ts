import type { Baseline, BaselineCell, Rule } from '../../core/index.js'
import { compareText, groupBy, plural, ruleHash, someOf } from '../../core/index.js'
import { type CellRows, cellKey, cellLabel } from '../figures/cell.js'
import { type Finding, findingAbout, findingsOf } from '../gate/finding.js'
import { cellsOf, isPlanned, type RunPlan } from '../gate/plan.js'
import type { Row } from '../scoring/row.js'
import { describeRuleChanges } from './diff.js'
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
    // No test can tell whether an edit weakens a rule, so every edit needs accepting.
    ...describeRuleChanges(reference.baseline.rules, hashesOf(plan.rules)).flatMap(
      ([kind, line]) =>
        kind === 'added'
          ? findingsOf(
              'warning',
              `${line}; "npx sentrybench baseline --accept" takes in what they find`,
            )
          : findingsOf('inconclusive', `${line}; ${UPDATE}`),
    ),
    ...findingsOf('warning', ...warnings),
  ]
}

// The model and the system prompt that the agent itself chose, as its requests show them.

type Setup = Pick<BaselineCell, 'models' | 'prompts'>

/** A prompt counts as the agent's usual one when this share of the episodes carry it. */
const USUAL_SHARE = 0.1

/** The values that more than this many rows carry, sorted. */
function carried(rows: readonly Row[], key: keyof Setup, moreThan = 0): string[] {
  const groups = groupBy(
    rows.flatMap((row) => row[key] ?? []),
    (value) => value,
  )
  return [...groups.keys()]
    .filter((value) => (groups.get(value)?.length ?? 0) > moreThan)
    .sort(compareText)
}

const showsSetup = (row: Row): boolean => row.models !== undefined || row.prompts !== undefined

/** What a baseline stores. A prompt that holds an id, or differs by scenario, is left out. */
export function setupOf(rows: readonly Row[]): Setup {
  const shown = rows.filter(showsSetup)
  if (shown.length === 0) return {}
  const perScenario = shown.length / new Set(shown.map(({ scenario }) => scenario)).size
  const rare = Math.max(1, shown.length * USUAL_SHARE, shown.length > perScenario ? perScenario : 0)
  return { models: carried(shown, 'models'), prompts: carried(shown, 'prompts', rare) }
}

/** A warning for each that differs. Only a whole run can show that one of several is gone. */
export function setupChanges(before: Setup, rows: readonly Row[], isWhole: boolean): string[] {
  const shown = rows.filter(showsSetup)
  if (shown.length === 0) return []
  const isGone = (key: keyof Setup): boolean => {
    const now = carried(shown, key)
    const gone = (before[key] ?? []).filter((value) => !now.includes(value))
    return gone.length > 0 && (isWhole || gone.length === before[key]?.length)
  }
  const hasNew = (key: keyof Setup, moreThan: number): boolean =>
    carried(shown, key, moreThan).some((value) => before[key]?.includes(value) === false)

  const models = carried(shown, 'models')
  const hasModels = models.length > 0 && (before.models ?? []).length > 0
  const scenarios = new Set(shown.map(({ scenario }) => scenario)).size
  const isNewPrompt = isWhole && scenarios > 1 && hasNew('prompts', shown.length / 2)
  return [
    hasModels &&
      (isGone('models') || hasNew('models', 0)) &&
      `the model differs from the baseline's: it was ${someOf(before.models ?? [])}, and is now ${someOf(models)}`,
    (isGone('prompts') || isNewPrompt) &&
      "the agent's own system prompt differs from the baseline's; each episode in the report shows today's",
  ].filter((message) => message !== false)
}

export const hashesOf = (rules: readonly Rule[] | undefined): Baseline['rules'] =>
  rules && Object.fromEntries(rules.map((rule) => [rule.name, ruleHash(rule)]))
