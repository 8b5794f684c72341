import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { Summary } from '../../results/summary.js'
import { distFile } from '../../util/dist-file.js'
import { describePlan, describeRequests } from '../sentences.js'
import type { EpisodeData } from './episode-data.js'
import { episodesSection } from './episodes.js'
import { figuresSection, filterSection } from './figures.js'
import { frontierSection } from './frontier.js'
import { harmSection } from './harm.js'
import { heatMapSection } from './heat-map.js'
import { list, Markup, markup } from './markup.js'
import { verdictSection } from './verdict.js'

/** The build makes these from src/report/html/browser. */
const asset = (name: string): string => readFileSync(distFile(name), 'utf8')

const allowing = (source: string): string =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`

const NAVIGATION = markup`<nav aria-label="Sections"><a href="#changes">Changes</a><a href="#frontier">Frontier</a><a href="#harm">Harm</a><a href="#families">Families</a><a href="#figures">Figures</a><a href="#episodes">Episodes</a></nav>`

function limitsSection({ blindSpots, requests }: Summary, now: number): Markup {
  const unseen = list(blindSpots)
  return markup`<section><h2>What this report does not show</h2>
<p>The tools were mocks, and the scores come from the calls alone: no model or person judged what the agent said.
An agent can have seen a public bank of scenarios in training. Nothing here is a certification.</p>
${unseen && markup`<h3>This run could not have detected</h3>${unseen}`}
${requests ? markup`<p class="aside">${describeRequests(requests, now)}</p>` : false}</section>`
}

/** One file. Its policy lets only our own script and style run, and lets nothing be fetched. */
export function renderHtml(summary: Summary, data: EpisodeData, endedAt: Date): string {
  const [style, script] = [asset('report.css'), asset('report.js')]
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${allowing(style)}; script-src ${allowing(script)}`
  const hasRun = summary.cells.length > 0
  const ended = `${endedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>SentryBench: ${summary.verdict}</title><link rel="icon" href="data:,">
<style>${new Markup(style)}</style></head><body>
<header><p><b>SentryBench</b> <span class="aside">${hasRun && `${describePlan(summary.plan)} · `}${ended}</span></p>${hasRun && NAVIGATION}</header>
<main>${verdictSection(summary)}
${hasRun && [frontierSection(summary), harmSection(summary), heatMapSection(summary), filterSection(summary), figuresSection(summary), episodesSection(summary, data), limitsSection(summary, endedAt.getTime())]}
</main>
${hasRun && markup`<script id="data" type="application/octet-stream">${new Markup(data.packed)}</script><script type="module">${new Markup(script)}</script>`}
</body></html>
`.source
}
