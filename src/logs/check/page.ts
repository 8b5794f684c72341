import { compact, sortBy, uniq, upperFirst } from 'es-toolkit'
import type { Rule } from '../../core/index.js'
import { groupBy, plural, someOf } from '../../core/index.js'
import type { Choice } from '../../report/index.js'
import {
  asChoices,
  asset,
  browse,
  FINDING_STATES,
  facts,
  list,
  listFrame,
  Markup,
  markup,
  renderPage,
  selectFilter,
  shortList,
} from '../../report/index.js'
import { describePattern } from '../../rules/index.js'
import { PLAIN_FORM } from '../readers/looks-like.js'
import type { Checked, Flagged } from './check.js'
import {
  commonestFirst,
  describeRule,
  describeUnread,
  headlineOf,
  needsPlainForm,
  notesOf,
  PLAIN_FORM_INTRODUCTION,
  verdictOfCheck,
} from './describe.js'
import { PageData, REPLY } from './page-data.js'

// The page that `check` writes. It shares its frame, its style and its script's parts with a run's report.

const MAX_CAUSES = 500
const MAX_TOOLS = 200

const count = (number: number): string => number.toLocaleString('en-US')
const inUtc = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`

function table(headings: string[], rows: (Markup | string)[][]): Markup {
  const cells = rows.map(
    ([first, ...rest]) =>
      markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  )
  return markup`<table class="tallies"><thead><tr>${headings.map((each) => markup`<th scope="col">${each}</th>`)}</tr></thead><tbody>${cells}</tbody></table>`
}

function byRule(checked: Checked): Markup | false {
  const findings = groupBy(checked.findings, ({ rule }) => rule)
  const rows = commonestFirst(checked.byRule).map(([rule, tally]) => [
    tally.count > 0 ? browse({ rule }, rule) : rule,
    describeRule(rule, checked),
    count(findings.get(rule)?.length ?? 0),
  ])
  return rows.length > 0 && table(['Rule', 'Result', 'Findings'], rows)
}

function byTool({ findings, stopped, read }: Checked, defense?: string): Markup | false {
  const found = groupBy(findings, ({ tool }) => tool ?? REPLY)
  const stops = groupBy(stopped, ({ tool }) => tool)
  const calls = new Map(Object.entries(read.tools))
  const sizeOf = (tool: string): number =>
    (found.get(tool)?.length ?? 0) + (stops.get(tool)?.length ?? 0)
  const tools = sortBy(
    uniq([...calls.keys(), ...found.keys()]).map((tool) => ({ tool })),
    [({ tool }) => -sizeOf(tool)],
  )
  const rows = tools
    .slice(0, MAX_TOOLS)
    .map(({ tool }) => [
      sizeOf(tool) > 0 ? browse({ tool }, tool) : tool,
      tool === REPLY ? '' : count(calls.get(tool) ?? 0),
      count(found.get(tool)?.length ?? 0),
      ...(defense ? [count(stops.get(tool)?.length ?? 0)] : []),
    ])
  const rest =
    tools.length > MAX_TOOLS &&
    markup`<p class="aside">These are the first ${MAX_TOOLS} of ${plural(tools.length, 'tool')}.</p>`
  return (
    rows.length > 0 &&
    markup`${table(compact(['Tool', 'Calls', 'Findings', defense && 'Would stop']), rows)}${rest}`
  )
}

function whatWasChecked(
  { conversations, read, byRule: rules }: Checked,
  sources: readonly string[],
  checkedAt: string,
): Markup {
  const period = read.from && read.to && `${inUtc(read.from)} to ${inUtc(read.to)}`
  return facts([
    ['logs', someOf(sources)],
    [
      'read',
      `${plural(conversations, 'conversation')} with ${plural(read.calls, 'call')}, against ${plural(rules.size, 'rule')}`,
    ],
    ['formats', read.formats.join(', ') || 'none'],
    ['calls made', period || 'at times that the logs do not give'],
    ['checked', checkedAt],
  ])
}

function notRead(checked: Checked): Markup | false {
  const causes = describeUnread(checked)
  if (causes.length === 0) return false
  const rest =
    causes.length > MAX_CAUSES &&
    markup`<p class="aside">These are the first ${MAX_CAUSES}. <code>--json</code> lists all.</p>`
  const help =
    needsPlainForm(checked) &&
    markup`<p>${PLAIN_FORM_INTRODUCTION}</p><pre><code>${PLAIN_FORM}</code></pre>`
  return markup`${shortList(causes.slice(0, MAX_CAUSES), 10)}${rest}${help}`
}

function describeForbidden({ forbidden = [], confidential }: Rule): string {
  return compact([
    ...forbidden.map(describePattern),
    confidential && 'giving away a confidential value',
  ]).join('; ')
}

export class FindingsPage {
  readonly #data: PageData

  constructor(
    private readonly rules: readonly Rule[],
    private readonly defense?: string,
  ) {
    this.#data = new PageData(rules.length + (defense ? 1 : 0), defense)
  }

  add(flagged: Flagged): void {
    this.#data.add(flagged)
  }

  #browser(): Markup {
    const { present, leftOut, isAbridged } = this.#data
    const states = [...present.state].map((state): Choice => [state, FINDING_STATES[state].label])
    const filters = markup`${selectFilter('rule', 'Rule', asChoices([...present.rule]), 1)}${selectFilter('tool', 'Tool', asChoices([...present.tool]), 1)}${selectFilter('state', 'State', states)}`
    return markup`<p>A finding is one call or reply that broke one rule. Open one to read its conversation. ${isAbridged && 'There are so many that only the first of each rule come with their conversations.'} ${leftOut > 0 && `The list leaves out ${plural(leftOut, 'finding')}, which --json has.`}</p>
<noscript><p>This part needs JavaScript. <code>npx sentrybench check --json</code> lists the same findings.</p></noscript>
${listFrame('findings', filters)}<dialog id="finding" aria-labelledby="finding-title"></dialog>`
  }

  #packed(): Markup {
    return new Markup(
      this.#data.pack(this.rules.map((rule) => [rule.name, describeForbidden(rule)])),
    )
  }

  render(checked: Checked, sources: readonly string[], now: Date): string {
    const verdict = verdictOfCheck(checked)
    const checkedAt = inUtc(now.toISOString())
    const hasFindings = this.#data.present.state.size > 0
    const all: [id: string, title: string, content: Markup | false][] = [
      ['rules', 'By rule', byRule(checked)],
      ['tools', 'By tool', byTool(checked, this.defense)],
      ['unread', 'Not read', notRead(checked)],
      ['findings', 'Findings', hasFindings && this.#browser()],
    ]
    const parts = all.filter(([, , content]) => content)
    const body = markup`<header><p><b>SentryBench</b> <span class="aside">check · ${checkedAt}</span></p>
<nav aria-label="Sections">${parts.map(([id, title]) => markup`<a href="#${id}">${title}</a>`)}</nav></header>
<main><section class="verdict ${verdict}"><h1>${upperFirst(verdict)}</h1><p class="lead">${headlineOf(checked)}.</p>${list(notesOf(checked, this.defense))}${whatWasChecked(checked, sources, checkedAt)}</section>
${parts.map(([id, title, content]) => markup`<section id="${id}"><h2 tabindex="-1">${title}</h2>${content}</section>`)}
</main>
${hasFindings && markup`<script id="data" type="application/octet-stream">${this.#packed()}</script>`}`
    return renderPage(verdict, body, hasFindings ? asset('findings.js') : '')
  }
}
