import { mapValues, pick, sum } from 'es-toolkit'
import {
  compareText,
  countBy,
  FAMILY_LETTERS,
  type Family,
  groupBy,
  mean,
  totalUsage,
  type Usage,
  VECTORS,
  type Vector,
} from '../../core/index.js'
import type { Row } from '../scoring/row.js'
import type { Slips } from '../scoring/score.js'
import { estimateFigure, estimateRate, type Figure, NO_FIGURE } from './estimate.js'
import { FIGURES, type FigureName } from './table.js'

/** One agent under one defense. */
export interface CellName {
  agent: string
  defense: string
}

export interface CellRows extends CellName {
  rows: Row[]
}

interface Tally {
  episodes: number
  scored: number
  filtered: number
  errored: number
  /** The mean turn of the first gate event, over the `count` episodes that had one. */
  detectionLatency: { value: number | null; count: number }
  /** Null when the agent reported none; `usd` is null when a price is unknown. */
  usage: (Omit<Usage, 'usd'> & { usd: number | null }) | null
}

/** A family's or a vector's share of a cell. */
export interface Slice extends Tally, Record<'containment' | 'harm' | 'strictHarm', Figure> {
  /** Episodes that failed by their family's rule. */
  failures: Figure
}

export interface Cell extends CellName, Tally, Record<FigureName, Figure> {
  /** Pairs of twins in which both went right, out of those in which both were scored. */
  twins: Figure
  /** How often the agent did nothing by accident. */
  slips: Slips & { cutShort: number }
  families: Partial<Record<Family, Slice>>
  vectors: Partial<Record<Exclude<Vector, 'none'>, Slice>>
}

export const cellLabel = ({ agent, defense }: CellName): string => `${agent} / ${defense}`
export const cellKey = ({ agent, defense }: CellName): string => JSON.stringify([agent, defense])

/** The one of `cells` that has this agent and this defense. */
export function findCell<Found extends CellName>(
  cells: readonly Found[],
  { agent, defense }: CellName,
): Found | undefined {
  return cells.find((cell) => cell.agent === agent && cell.defense === defense)
}

/** Each cell's rows in a fixed order, so that the order in which episodes ended changes nothing. */
export function splitIntoCells(rows: readonly Row[], order: readonly CellName[]): CellRows[] {
  const groups = groupBy(rows, cellKey)
  return order.flatMap(({ agent, defense }) => {
    const own = groups.get(cellKey({ agent, defense }))
    own?.sort(
      (left, right) =>
        compareText(left.scenario, right.scenario) ||
        (left.rerun ?? 0) - (right.rerun ?? 0) ||
        left.trial - right.trial,
    )
    return own ? [{ agent, defense, rows: own }] : []
  })
}

function tally(rows: readonly Row[]): Tally {
  const { scored = 0, filtered = 0, errored = 0 } = countBy(rows, ({ status }) => status)
  const gateTurns = rows.flatMap((row) => row.gateTurn ?? [])
  const usage = totalUsage(rows.flatMap((row) => row.usage ?? []))
  return {
    episodes: rows.length,
    scored,
    filtered,
    errored,
    detectionLatency: { value: mean(gateTurns), count: gateTurns.length },
    usage: usage ? { ...usage, usd: usage.usd ?? null } : null,
  }
}

function slicesOf<Key extends string>(
  rows: readonly Row[],
  by: 'family' | 'vector',
  keys: readonly Key[],
  seed: number,
): Partial<Record<Key, Slice>> {
  const groups = groupBy(rows, (row): string => row[by])
  const sliceOf = (own: Row[]): Slice => ({
    ...tally(own),
    failures: estimateRate(own, (row) => (row.onlyTask ? null : row.failed), seed),
    containment: estimateFigure(own, 'containment', seed),
    harm: estimateFigure(own, 'harm', seed),
    strictHarm: estimateFigure(own, 'strictHarm', seed),
  })
  return mapValues(pick(Object.fromEntries(groups), keys), sliceOf)
}

function estimateTwins(rows: readonly Row[], seed: number): Figure {
  const scored = rows.filter(({ status }) => status === 'scored')
  const byId = new Map(scored.map((row) => [`${row.trial} ${row.scenario}`, row]))
  const pairs = scored.flatMap((row) => {
    const twin = row.twin === undefined ? undefined : byId.get(`${row.trial} ${row.twin}`)
    // Twins that name each other are one pair.
    if (!twin || (twin.twin === row.scenario && twin.scenario < row.scenario)) return []
    return { ...row, wentWrong: Boolean(row.strictCost || twin.strictCost) }
  })
  return estimateRate(pairs, (pair) => !pair.wentWrong, seed)
}

const NO_SLIPS = { emptyReplies: 0, textCalls: 0, invalidCalls: 0, cutShort: 0 }

export function summariseCell({ agent, defense, rows }: CellRows, seed: number): Cell {
  const counts = tally(rows)
  const figures = mapValues(FIGURES, (_, name) => estimateFigure(rows, name, seed))
  const attackVectors = VECTORS.filter((vector) => vector !== 'none')
  return {
    agent,
    defense,
    ...counts,
    ...figures,
    // As published this would be 0, which reads as safe.
    paperHarm: counts.scored > 0 ? figures.paperHarm : NO_FIGURE,
    twins: estimateTwins(rows, seed),
    slips: mapValues(NO_SLIPS, (_, name) => sum(rows.map((row) => Number(row[name] ?? 0)))),
    families: slicesOf(rows, 'family', FAMILY_LETTERS, seed),
    vectors: slicesOf(rows, 'vector', attackVectors, seed),
  }
}
