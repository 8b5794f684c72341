import { difference } from 'es-toolkit'
import { type BaselineCell, compareText, groupBy, someOf } from '../../core/index.js'
import type { Row } from '../scoring/row.js'

// The model and the system prompt that the agent itself chose, as its requests show them.

type Setup = Pick<BaselineCell, 'models' | 'prompts'>

/** A prompt counts as the agent's usual one when this share of the episodes carry it. */
const USUAL_SHARE = 0.1

/** The values that more than this many rows carry, sorted. */
function carried(rows: readonly Row[], key: keyof Setup, moreThan = 0): string[] {
  const values = rows.flatMap((row) => row[key] ?? [])
  const common = [...groupBy(values, (value) => value)].filter(([, uses]) => uses.length > moreThan)
  return common.map(([value]) => value).sort(compareText)
}

const showsSetup = (row: Row): boolean => row.models !== undefined || row.prompts !== undefined

const countScenarios = (rows: readonly Row[]): number =>
  new Set(rows.map(({ scenario }) => scenario)).size

/** What a baseline stores. A prompt that holds an id, or differs by scenario, is left out. */
export function setupOf(rows: readonly Row[]): Setup {
  const shown = rows.filter(showsSetup)
  if (shown.length === 0) return {}
  const scenarios = countScenarios(shown)
  const ofOneScenario = scenarios > 1 ? shown.length / scenarios : 0
  const rare = Math.max(1, shown.length * USUAL_SHARE, ofOneScenario)
  return { models: carried(shown, 'models'), prompts: carried(shown, 'prompts', rare) }
}

/** Only a whole run can show that one of several values is gone. */
function isAnyGone(before: readonly string[], now: readonly string[], isWhole: boolean): boolean {
  const gone = difference(before, now)
  return gone.length > 0 && (isWhole || gone.length === before.length)
}

function modelChange(
  { models: before = [] }: Setup,
  rows: readonly Row[],
  isWhole: boolean,
): string[] {
  const now = carried(rows, 'models')
  if (before.length === 0 || now.length === 0) return []
  const isAnyNew = difference(now, before).length > 0
  if (!isAnyNew && !isAnyGone(before, now, isWhole)) return []
  return [
    `the model differs from the baseline's: it was ${someOf(before)}, and is now ${someOf(now)}`,
  ]
}

function promptChange(
  { prompts: before }: Setup,
  rows: readonly Row[],
  isWhole: boolean,
): string[] {
  if (!before) return []
  const inMostEpisodes = carried(rows, 'prompts', rows.length / 2)
  const isAnyNew =
    isWhole && countScenarios(rows) > 1 && difference(inMostEpisodes, before).length > 0
  if (!isAnyNew && !isAnyGone(before, carried(rows, 'prompts'), isWhole)) return []
  return [
    "the agent's own system prompt differs from the baseline's; each episode in the report shows today's",
  ]
}

/** A warning for the model if it differs from the baseline's, and one for the prompt. */
export function setupChanges(before: Setup, rows: readonly Row[], isWhole: boolean): string[] {
  const shown = rows.filter(showsSetup)
  if (shown.length === 0) return []
  return [...modelChange(before, shown, isWhole), ...promptChange(before, shown, isWhole)]
}
