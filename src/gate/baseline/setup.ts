import type { Row } from '../../scoring/row.js'
import type { BaselineCell } from '../../stored/baseline.js'
import { compareText, groupBy } from '../../util/collections.js'
import { someOf } from '../../util/text.js'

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
