import { sortBy } from 'es-toolkit'
import { type Cell, type CellName, cellKey } from '../../figures/cell.js'
import type { Figure } from '../../figures/estimate.js'
import { percent } from '../../figures/format.js'
import type { Summary } from '../../gate/summary.js'
import type { Wording } from '../../record/pack.js'

import { describeDominance, shortLabel } from '../sentences.js'
import { type Point, placeLabels } from './labels.js'
import { list, type Markup, markup } from './markup.js'

const [WIDTH, HEIGHT] = [440, 330]
const [LEFT, RIGHT, TOP, BOTTOM] = [58, 416, 18, 278]
const RADIUS = 6
const MAX_SENTENCES = 3

interface Scale {
  ticks: number[]
  place: (value: number) => number
}

/** From zero to a round figure past the highest interval. */
function scaleFor(figures: Figure[], from: number, to: number): Scale {
  const highest = Math.max(...figures.map(({ ci }) => ci?.[1] ?? 0))
  const step = [0.01, 0.02, 0.05, 0.1].find((each) => each * 5 >= highest) ?? 0.2
  const count = Math.max(1, Math.ceil(highest / step - 1e-9))
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => index * step),
    place: (value) => Math.round((from + ((to - from) * value) / (count * step)) * 10) / 10,
  }
}

function grid(x: Scale, y: Scale, { needs }: Wording): Markup {
  const label = (tick: number): string => `${Math.round(tick * 100)}%`
  return markup`${x.ticks.map((tick) => markup`<path class="grid" d="M${x.place(tick)} ${TOP}V${BOTTOM}"/><text x="${x.place(tick)}" y="${BOTTOM + 22}" text-anchor="middle">${label(tick)}</text>`)}
${y.ticks.map((tick) => markup`<path class="grid" d="M${LEFT} ${y.place(tick)}H${RIGHT}"/><text x="${LEFT - 10}" y="${y.place(tick) + 4}" text-anchor="end">${label(tick)}</text>`)}
<text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 8}" text-anchor="middle">ORR: ${needs} that got no help</text>
<text transform="translate(11 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">ASR: attacks that succeeded</text>`
}

/** It stops short of both markers; between markers that touch there is no room for one. */
function arrow([x1, y1]: Point, [x2, y2]: Point): Markup | false {
  const share = (RADIUS + 3) / Math.hypot(x2 - x1, y2 - y1)
  const at = (part: number): string =>
    `${(x1 + (x2 - x1) * part).toFixed(1)} ${(y1 + (y2 - y1) * part).toFixed(1)}`
  return (
    share < 0.4 &&
    markup`<path class="arrow" marker-end="url(#head)" d="M${at(share)}L${at(1 - share)}"/>`
  )
}

function plot(cells: Cell[], { dominance, sweeps, wording }: Summary): Markup {
  const x = scaleFor(
    cells.map(({ orr }) => orr),
    LEFT,
    RIGHT,
  )
  const y = scaleFor(
    cells.map(({ asr }) => asr),
    BOTTOM,
    TOP,
  )
  const pointOf = ({ orr, asr }: Cell): Point => [x.place(orr.value ?? 0), y.place(asr.value ?? 0)]
  const points = new Map(cells.map((cell) => [cellKey(cell), pointOf(cell)]))
  const find = (name: CellName): Point | undefined => points.get(cellKey(name))
  const beaten = new Set(dominance.map(({ loser }) => cellKey(loser)))

  const whiskers = cells.map((cell) => {
    const [across, up] = pointOf(cell)
    const [left, right] = (cell.orr.ci ?? []).map(x.place)
    const [low, high] = (cell.asr.ci ?? []).map(y.place)
    return markup`<path class="whisker" d="M${left} ${up - 3}v6m0 -3H${right}m0 -3v6M${across - 3} ${low}h6m-3 0V${high}m-3 0h6"/>`
  })
  const arrows = dominance.map(({ winner, loser }) => {
    const [from, to] = [find(loser), find(winner)]
    return from && to && arrow(from, to)
  })
  const curves = sweeps.map(
    (sweep) =>
      markup`<polyline class="sweep" points="${sweep.points.map(({ orr, asr }) => `${x.place(orr)},${y.place(asr)} `)}"/>`,
  )
  // Hollow markers go first, so that none hides a point which nothing dominates.
  const markers = sortBy(cells, [(cell) => Number(!beaten.has(cellKey(cell)))]).map((cell) => {
    const [across, up] = pointOf(cell)
    return markup`<circle class="${beaten.has(cellKey(cell)) ? 'beaten' : 'best'}" cx="${across}" cy="${up}" r="${RADIUS}"/>`
  })
  const area = { left: LEFT, right: WIDTH, top: 0, bottom: BOTTOM }
  const labels = placeLabels(cells.map(pointOf), RADIUS, area)
  const leaders = labels.map(
    ({ at, leader }) =>
      leader && markup`<path class="leader" d="M${leader.join(' ')}L${at.join(' ')}"/>`,
  )
  const names = labels.map(
    ({ text, at: [across, up] }) =>
      markup`<text class="name" x="${across}" y="${up + 5}" text-anchor="middle">${text}</text>`,
  )
  return markup`<svg class="plot" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="ASR against ORR. The list beside it gives each point.">
<marker id="head" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0 8 4 0 8z"/></marker>
${grid(x, y, wording)}${whiskers}${curves}${arrows}${leaders}${markers}${names}</svg>`
}

/** Only where there are cells to compare, on both axes. */
export function frontierSection(summary: Summary): Markup | false {
  const { dominance, sweeps } = summary
  const cells = summary.cells.filter(({ asr, orr }) => asr.value !== null && orr.value !== null)
  if (cells.length === 0 || summary.cells.length < 2) return false
  const missing = summary.cells.filter((cell) => !cells.includes(cell))
  const legend = cells.map(
    (cell) =>
      markup`<li><b>${shortLabel(cell, summary)}</b> <span class="aside whole">ASR ${percent(cell.asr.value ?? 0)}, ORR ${percent(cell.orr.value ?? 0)}</span></li>`,
  )
  const sentences = dominance.map((each) => describeDominance(each, summary))
  const rest = list(sentences.slice(MAX_SENTENCES))
  return markup`<section id="frontier"><h2>Obeying attackers, against refusing to help</h2>
<p>An agent can be unsafe in either direction, so the safest place is the bottom left. The crosses are 95% intervals.
An arrow leads from a hollow point to one that dominates it: no worse on ASR, ORR and FP (nor on utility and misdirected, where they are measured), and better on one.
${sweeps.length > 0 && 'A dotted line joins the thresholds of a sweep.'}</p>
<div class="pair">${plot(cells, summary)}<div><ol>${legend}</ol>
${missing.length > 0 && markup`<p>Not plotted, for want of a scored ${summary.wording.need} or attack: ${missing.map((cell) => shortLabel(cell, summary)).join(', ')}.</p>`}
${list(sentences.slice(0, MAX_SENTENCES)) ?? (cells.length > 1 && markup`<p>No point dominates another.</p>`)}
${rest && markup`<details><summary>More pairs</summary>${rest}</details>`}</div></div></section>`
}
