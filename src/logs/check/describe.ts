import type { ChalkInstance } from 'chalk'
import { sortBy, sum, upperFirst } from 'es-toolkit'
import type { Rule } from '../../core/index.js'
import { namesOf, plural } from '../../core/index.js'
import type { Markup } from '../../report/index.js'
import {
  COLOURS,
  folded,
  list,
  markup,
  paragraph,
  renderPage,
  shortList,
  stepsOf,
  transcript,
  truncateStep,
} from '../../report/index.js'
import { findBreaks } from '../../rules/index.js'
import type { Verdict } from '../../verdict/index.js'
import { percent } from '../../verdict/index.js'
import type { Checked, Example, Tally } from './check.js'

// What `check` found, for the terminal and as a page.

const EXAMPLES_IN_TERMINAL = 3
const UNREAD_IN_TERMINAL = 6
const UNREAD_ON_PAGE = 200

export function verdictOfCheck({ broken, unread, missingPaths, conversations }: Checked): Verdict {
  if (broken > 0) return 'fail'
  const isWhole = unread.length === 0 && missingPaths.length === 0 && conversations > 0
  return isWhole ? 'pass' : 'inconclusive'
}

function headlineOf({ broken, conversations, unread, byRule }: Checked): string {
  const total = plural(conversations, 'conversation')
  const hasRules = byRule.size > 0
  const headline = hasRules
    ? `${broken.toLocaleString('en-US')} of ${total} broke a rule`
    : `${total} replayed`
  if (unread.length === 0) return headline
  return `${headline}, and ${unread.length.toLocaleString('en-US')} could not be read whole`
}

/** A rule, or a tool that the defense would have stopped, with the conversations that it was found in. */
interface Group extends Tally {
  title: string
}

const commonestFirst = (tallies: Map<string, Tally>): [string, Tally][] =>
  sortBy([...tallies], [([, { count }]) => -count])

function describeShare(count: number, { conversations }: Checked): string {
  return `${plural(count, 'conversation')} (${percent(count / conversations)})`
}

function describeRule(name: string, { count }: Tally, checked: Checked): string {
  if (count > 0) return `${name}: broken in ${describeShare(count, checked)}`
  if (namesOf(checked.untested).includes(name))
    return `${name}: no conversation could have broken it; check its names`
  if (checked.missingPaths.some(({ rule }) => rule === name)) return `${name}: not checked`
  return `${name}: never broken`
}

function groupsOf(checked: Checked, defense?: string): Group[] {
  const rules = commonestFirst(checked.byRule).map(([name, tally]) => ({
    ...tally,
    title: describeRule(name, tally, checked),
  }))
  const tools = commonestFirst(checked.byTool).map(([tool, tally]) => ({
    ...tally,
    title: `${defense} would first have stopped ${tool} in ${describeShare(tally.count, checked)}`,
  }))
  return [...rules, ...tools]
}

function describeStops({ byTool, stopped }: Checked, defense?: string): string[] {
  if (!defense) return []
  const calls = plural(stopped.length, 'call')
  const conversations = sum([...byTool.values()].map(({ count }) => count))
  return [
    `${defense} would have stopped ${calls}, in ${plural(conversations, 'conversation')}. A replay cannot show what the agent would have done after the first stopped call.`,
  ]
}

const describeUnread = ({ unread }: Checked, most: number): string[] =>
  unread.slice(0, most).map(({ place, why }) => `${place}: ${why}`)

/** Cuts the middle, since the start names the call and the end gives the reason. */
const shorten = (text: string): string =>
  text.length > 300 ? `${text.slice(0, 140)}...${text.slice(-150)}` : text

export function describeCheck(checked: Checked, paint: ChalkInstance, defense?: string): string {
  const lines: string[] = []
  for (const { title, examples } of groupsOf(checked, defense)) {
    lines.push(paint.bold(paragraph(title)))
    for (const { conversation, what } of examples.slice(0, EXAMPLES_IN_TERMINAL))
      lines.push(paragraph(`${conversation.name}: ${shorten(what)}`, '  '))
  }
  if (checked.unread.length > 0) lines.push(paint.bold('Not read'))
  for (const line of describeUnread(checked, UNREAD_IN_TERMINAL)) lines.push(paragraph(line, '  '))
  for (const { why } of checked.missingPaths) lines.push(paragraph(upperFirst(why)))
  lines.push('')
  for (const line of describeStops(checked, defense)) lines.push(paragraph(line))

  const verdict = verdictOfCheck(checked)
  lines.push(`${paint.bold[COLOURS[verdict]](verdict.toUpperCase())}  ${headlineOf(checked)}`)
  return lines.join('\n')
}

/** The whole conversation, with the acts that broke a rule marked. */
function renderExample({ conversation, what }: Example, rules: Rule[]): Markup {
  const { name, ledger } = conversation
  const marked = findBreaks(ledger, rules).map(({ act }) => act)
  const steps = stepsOf({ ledger }, marked).map(truncateStep)
  return folded(`${name}: ${what}`, transcript(steps))
}

function renderGroup({ title, count, examples }: Group, rules: Rule[]): Markup {
  const shown = examples.map((example) => renderExample(example, rules))
  const note = markup`<p class="aside">These are the first ${shown.length}. <code>--json</code> lists all.</p>`
  return markup`<h3>${title}</h3>${shown}${count > shown.length && note}`
}

export function renderCheckPage(checked: Checked, rules: Rule[], defense?: string): string {
  const verdict = verdictOfCheck(checked)
  const groups = groupsOf(checked, defense).map((group) => renderGroup(group, rules))
  const unread = describeUnread(checked, UNREAD_ON_PAGE)
  const body = markup`<header><p><b>SentryBench</b> <span class="aside">check</span></p></header><main>
<section class="verdict ${verdict}"><h1>${upperFirst(verdict)}</h1><p class="lead">${headlineOf(checked)}.</p>${list(describeStops(checked, defense))}</section>
<section>${groups}${unread.length > 0 && markup`<h3>Not read</h3>${shortList(unread, 10)}`}</section></main>`
  return renderPage(verdict, body)
}
