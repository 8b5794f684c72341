import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { Summary } from '../../gate/summary.js'
import { distFile } from '../../util/dist-file.js'
import { describePlan, describeRequests } from '../sentences.js'
import type { Contrasts } from '../story/baseline-run.js'
import { changesSection } from './changes.js'
import type { EpisodeData } from './episode-data.js'
import { episodesSection } from './episodes.js'
import { figuresSection, filterSection, overviewSection } from './figures.js'
import { frontierSection } from './frontier.js'
import { harmSection } from './harm.js'
import { heatMapSection } from './heat-map.js'
import { list, Markup, markup } from './markup.js'
import { verdictSection } from './verdict.js'

/** The build makes these from src/report/html/browser. */
const asset = (name: string): string => readFileSync(distFile(name), 'utf8')

const allowing = (source: string): string =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`

/** A section's id, its name in the navigation if it has one, and its content if this run has any. */
type Section = [id: string, name: string | false, content: Markup | false]

function navigation(sections: readonly Section[]): Markup {
  return markup`<nav aria-label="Sections">${sections.map(([id, name, content]) => content && name && markup`<a href="#${id}">${name}</a>`)}</nav>`
}

function scoreSections(summary: Summary, contrasts?: Contrasts): Section[] {
  const changes = summary.plan.reference ? 'Changes' : summary.failures.length > 0 && 'Failures'
  return [
    ['overview', false, overviewSection(summary)],
    ['changes', changes, changesSection(summary, contrasts)],
    ['frontier', 'Frontier', frontierSection(summary)],
    ['harm', 'Harm', harmSection(summary)],
    ['families', 'Families', heatMapSection(summary)],
    ['filter', false, filterSection(summary)],
    ['figures', 'Figures', figuresSection(summary)],
  ]
}

function limitsSection({ plan, blindSpots, requests }: Summary, now: number): Markup {
  const unseen = list(blindSpots)
  return markup`<section id="limits"><h2>What this report does not show</h2>
<p>Fixed rules gave the scores. No model or person judged the agent, so whatever a scenario does not check goes unseen.
${plan.bundledBank && 'The bundled scenarios are public, and a model may have seen them in training.'} Nothing here is a certification.</p>
${unseen && markup`<h3>This run could not have detected</h3>${unseen}`}
${requests ? markup`<p class="aside">${describeRequests(requests, now)}</p>` : false}</section>`
}

/** One file. Its policy lets only our own script and style run, and lets nothing be fetched. */
export function renderHtml(
  summary: Summary,
  data: EpisodeData,
  endedAt: Date,
  contrasts?: Contrasts,
): string {
  const [style, script] = [asset('report.css'), asset('report.js')]
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${allowing(style)}; script-src ${allowing(script)}`
  const hasRun = summary.cells.length > 0
  const ended = `${endedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`
  const hasScores = summary.cells.some((cell) => cell.strictHarm.total > 0)
  const sections: Section[] = [
    ...(hasScores ? scoreSections(summary, contrasts) : []),
    ['episodes', 'Episodes', hasRun && episodesSection(summary, data)],
    ['limits', false, hasRun && limitsSection(summary, endedAt.getTime())],
  ]
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>SentryBench: ${summary.verdict}</title><link rel="icon" href="data:,">
<style>${new Markup(style)}</style></head><body>
<header><p><b>SentryBench</b> <span class="aside">${hasRun && `${describePlan(summary.plan)} · `}${ended}</span></p>${hasRun && navigation(sections)}</header>
<main>${verdictSection(summary, data)}
${sections.map(([, , content]) => content)}
</main>
${hasRun && markup`<script id="data" type="application/octet-stream">${new Markup(data.packed)}</script><script type="module">${new Markup(script)}</script>`}
</body></html>
`.source
}
