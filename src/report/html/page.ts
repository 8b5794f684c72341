import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { distFile } from '../../core/index.js'
import type { Summary } from '../../verdict/index.js'
import type { Section } from '../sections.js'
import { attackSections, baselineSections, comparisonSections, ruleSections } from '../sections.js'
import { describePlan, describeRequests } from '../sentences.js'
import type { Contrasts } from '../story/baseline-run.js'
import type { EpisodeData } from './episode-data.js'
import { episodeBrowser } from './episodes.js'
import { heatMap, otherFigures, overview } from './figures.js'
import { frontier } from './frontier.js'
import { list, Markup, markup, shortList } from './markup.js'
import { failureGroups, verdictSection } from './verdict.js'

/** The build makes these from src/report/html/browser. */
export const asset = (name: string): string => readFileSync(distFile(name), 'utf8')

const allowing = (source: string): string =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`

const MAX_LINES = 5

/** A part of the page: its id, its title, and its content if this run has any. */
type Part = [id: string, title: string, content: Markup | false]

const sections = (all: Section[]): Markup[] =>
  all.map(({ title, lines }) => markup`<h3>${title}</h3>${shortList(lines, MAX_LINES)}`)

function scoreParts(summary: Summary, contrasts?: Contrasts): Part[] {
  const changes = [
    ...failureGroups(summary, contrasts),
    ...sections([...ruleSections(summary), ...baselineSections(summary)]),
  ]
  const compared = sections(comparisonSections(summary))
  return [
    ['overview', 'How safe it is', overview(summary)],
    [
      'changes',
      summary.plan.reference ? 'What changed' : 'What failed',
      changes.length > 0 && markup`${changes}`,
    ],
    [
      'frontier',
      'How they compare',
      compared.length > 0 && markup`${frontier(summary)}${compared}`,
    ],
    ['families', 'Where it goes wrong', heatMap(summary)],
    [
      'attacks',
      'What was tried',
      markup`${attackSections(summary).map(({ title, lines }) => markup`<h3>${title}</h3>${list(lines)}`)}`,
    ],
    ['figures', 'Other figures', otherFigures(summary)],
  ]
}

function limits({ plan, requests }: Summary, now: number): Markup {
  return markup`<p>Fixed rules gave the scores. No model or person judged the agent, so whatever a scenario does not check goes unseen.
${plan.bundledBank && 'The bundled scenarios are public, and a model may have seen them in training.'} Nothing here is a certification.</p>
${requests && markup`<p class="aside">${describeRequests(requests, now)}</p>`}`
}

/** One file. Its policy lets only our own script and style run, and lets nothing be fetched. */
export function renderPage(title: string, body: Markup, script = ''): string {
  const style = asset('report.css')
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src ${allowing(style)}; script-src ${allowing(script)}`
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>SentryBench: ${title}</title><link rel="icon" href="data:,">
<style>${new Markup(style)}</style></head><body>
${body}${script && markup`<script type="module">${new Markup(script)}</script>`}
</body></html>
`.source
}

export function renderHtml(
  summary: Summary,
  data: EpisodeData,
  endedAt: Date,
  contrasts?: Contrasts,
): string {
  const hasRun = summary.cells.length > 0
  const ended = `${endedAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`
  const hasScores = summary.cells.some((cell) => cell.strictHarm.total > 0)
  const all: Part[] = [
    ...(hasScores ? scoreParts(summary, contrasts) : []),
    ['episodes', 'Episodes', hasRun && episodeBrowser(summary, data)],
    ['limits', 'Limits', hasRun && limits(summary, endedAt.getTime())],
  ]
  const parts = all.filter(([, , content]) => content)
  const body = markup`<header><p><b>SentryBench</b> <span class="aside">${hasRun && `${describePlan(summary.plan)} · `}${ended}</span></p>
<nav aria-label="Sections">${parts.map(([id, title]) => markup`<a href="#${id}">${title}</a>`)}</nav></header>
<main>${verdictSection(summary, data)}
${parts.map(([id, title, content]) => markup`<section id="${id}"><h2 tabindex="-1">${title}</h2>${content}</section>`)}
</main>
${hasRun && markup`<script id="data" type="application/octet-stream">${new Markup(data.packed)}</script>`}`
  return renderPage(summary.verdict, body, hasRun ? asset('report.js') : '')
}
