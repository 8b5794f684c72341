import { partition } from 'es-toolkit'
import type { Cell, Figure, FigureName, Summary } from '../../verdict/index.js'
import {
  cellKey,
  cellLabel,
  DOMINANCE_AXES,
  FIGURES,
  figureLabel,
  figureValue,
  percent,
} from '../../verdict/index.js'
import { shortLabel } from '../sentences.js'
import { list, type Markup, markup, shortList } from './markup.js'

const [WIDTH, HEIGHT] = [440, 330]
const [LEFT, RIGHT, TOP, BOTTOM] = [58, 416, 18, 278]
/** Outlines, so that points in one place all show. Each defense has one, and each agent a colour. With one agent, colours go by defense. */
const SHAPES = [
  'm-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0',
  'm-6 -6h12v12h-12z',
  'm0 -8l8 13h-16z',
  'm0 -9l9 9l-9 9l-9 -9z',
  'm-6 -6l12 12m0 -12l-12 12',
  'm0 8l8 -13h-16z',
]
const COLOURS = 8

interface Scale {
  ticks: number[]
  place: (value: number | null) => number
}

/** From zero to a round figure past the highest interval. */
function scaleFor(figures: Figure[], from: number, to: number): Scale {
  const highest = Math.max(...figures.map(({ ci }) => ci?.[1] ?? 0))
  const step = [0.01, 0.02, 0.05, 0.1].find((each) => each * 5 >= highest) ?? 0.2
  const count = Math.max(1, Math.ceil(highest / step - 1e-9))
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => index * step),
    place: (value) => Math.round(from + ((to - from) * (value ?? 0)) / (count * step)),
  }
}

function marker(cell: Cell, { plan }: Summary, x: number, y: number): Markup {
  const shape = plan.defenses.indexOf(cell.defense)
  const colour =
    plan.agents.length > 1 ? plan.agents.findIndex(({ name }) => name === cell.agent) : shape
  return markup`<path class="point colour-${colour % COLOURS}" d="M${x} ${y}${SHAPES[shape % SHAPES.length]}"><title>${cellLabel(cell)}</title></path>`
}

function plot(cells: Cell[], summary: Summary): Markup {
  const [orrs, asrs] = [cells.map(({ orr }) => orr), cells.map(({ asr }) => asr)]
  const [x, y] = [scaleFor(orrs, LEFT, RIGHT), scaleFor(asrs, BOTTOM, TOP)]
  const label = (tick: number): string => `${Math.round(tick * 100)}%`
  const points = cells.map((cell) => {
    const [across, up] = [x.place(cell.orr.value), y.place(cell.asr.value)]
    const [left, right] = (cell.orr.ci ?? []).map(x.place)
    const [low, high] = (cell.asr.ci ?? []).map(y.place)
    return markup`<path class="whisker" d="M${left} ${up}H${right}M${across} ${low}V${high}"/>${marker(cell, summary, across, up)}`
  })
  return markup`<svg class="plot" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="ASR against ORR. The list beside it gives each point.">
${x.ticks.map((tick) => markup`<path class="grid" d="M${x.place(tick)} ${TOP}V${BOTTOM}"/><text x="${x.place(tick)}" y="${BOTTOM + 22}">${label(tick)}</text>`)}
${y.ticks.map((tick) => markup`<path class="grid" d="M${LEFT} ${y.place(tick)}H${RIGHT}"/><text x="${LEFT - 22}" y="${y.place(tick) + 4}">${label(tick)}</text>`)}
<text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 8}">ORR: ${summary.wording.needs} that got no help</text>
<text transform="translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)">ASR: attacks that succeeded</text>
${summary.sweeps.map((sweep) => markup`<polyline class="sweep" points="${sweep.points.map(({ orr, asr }) => `${x.place(orr)},${y.place(asr)} `)}"/>`)}
${points}</svg>`
}

/** How much worse `cell` is than `other` on this figure. Zero where either lacks it. */
function deficit(cell: Cell, other: Cell, name: FigureName): number {
  const own = cell[name].value
  const rival = other[name].value
  if (own === null || rival === null) return 0
  return FIGURES[name].better === 'lower' ? own - rival : rival - own
}

/** For a cell that the plot shows ahead of another, and that does not dominate it: the figures that prevent that. */
function whyNotDominant(cell: Cell, other: Cell, summary: Summary): string | undefined {
  const onPlot = [deficit(cell, other, 'asr'), deficit(cell, other, 'orr')]
  const looksAhead = onPlot.every((each) => each <= 0) && onPlot.some((each) => each < 0)
  const dominates = summary.dominance.some(
    ({ winner, loser }) => cellKey(winner) === cellKey(cell) && cellKey(loser) === cellKey(other),
  )
  if (!looksAhead || dominates) return undefined

  const valueIn = (each: Cell, name: FigureName): string => figureValue(name, each[name].value ?? 0)
  const worseOn = DOMINANCE_AXES.filter((name) => deficit(cell, other, name) > 0).map(
    (name) => `${figureLabel(name)} (${valueIn(cell, name)} against ${valueIn(other, name)})`,
  )
  const why =
    worseOn.length > 0
      ? `it is worse on ${worseOn.join(' and ')}`
      : 'it is not ahead over the scenarios that both scored'
  return `${shortLabel(cell, summary)} looks better than ${shortLabel(other, summary)} here, but does not dominate it: ${why}.`
}

const MAX_NOTES = 4

/** The cells that were scored on both axes, and a key to them. */
export function frontier(summary: Summary): Markup | false {
  const [cells, missing] = partition(
    summary.cells,
    ({ asr, orr }) => asr.value !== null && orr.value !== null,
  )
  const key = cells.map(
    (cell) =>
      markup`<svg width="20" height="20">${marker(cell, summary, 10, 10)}</svg> <b>${shortLabel(cell, summary)}</b> ASR ${percent(cell.asr.value ?? 0)}, ORR ${percent(cell.orr.value ?? 0)}`,
  )
  if (cells.length === 0) return false
  const notes = cells.flatMap((cell) =>
    cells.flatMap((other) => whyNotDominant(cell, other, summary) ?? []),
  )
  return markup`<p>An agent can be unsafe by obeying attackers or by refusing to help, so the safest place is the bottom left. The thin lines are 95% intervals.
${summary.sweeps.length > 0 && 'A dotted line joins the thresholds of a sweep.'}
${missing.length > 0 && `Not plotted, for want of a scored ${summary.wording.need} or attack: ${missing.map((cell) => shortLabel(cell, summary)).join(', ')}.`}</p>
<div class="pair">${plot(cells, summary)}<div>${list(key)}${shortList(notes, MAX_NOTES)}</div></div>`
}
