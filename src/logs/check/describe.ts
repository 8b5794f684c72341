import type { ChalkInstance } from 'chalk'
import { compact, sortBy, sum, uniq, upperFirst } from 'es-toolkit'
import { groupBy, namesOf, plural, someOf } from '../../core/index.js'
import { COLOURS, paragraph } from '../../report/index.js'
import type { Verdict } from '../../verdict/index.js'
import { percent } from '../../verdict/index.js'
import { CONVERT, PLAIN_FORM } from '../readers/looks-like.js'
import { ACCEPTED_FILE } from './accepted.js'
import type { Checked, Stop, Tally } from './check.js'

// What `check` found, in words.

const CAUSES_IN_TERMINAL = 6
const MAX_REASON_LENGTH = 500
const TOOLS_IN_TERMINAL = 12

const count = (number: number): string => number.toLocaleString('en-US')

export function verdictOfCheck({ broken, unread, notChecked, conversations }: Checked): Verdict {
  if (broken > 0) return 'fail'
  const isWhole = unread.length === 0 && notChecked.length === 0 && conversations > 0
  return isWhole ? 'pass' : 'inconclusive'
}

export function headlineOf(checked: Checked): string {
  const { broken, conversations, unread, byRule, accepted, findings } = checked
  const total = plural(conversations, 'conversation')
  const isUnsure = broken > 0 && findings.every(({ unchecked }) => unchecked)
  const newVerb = isUnsure ? 'could not be checked against a rule' : 'broke a rule'
  const verb = accepted.length > 0 ? 'had a new finding' : newVerb
  const headline = byRule.size > 0 ? `${count(broken)} of ${total} ${verb}` : `${total} replayed`
  if (unread.length === 0) return headline
  return `${headline}, and ${count(unread.length)} could not be read whole`
}

export function commonestFirst<Example>(
  tallies: Map<string, Tally<Example>>,
): [string, Tally<Example>][] {
  return sortBy([...tallies], [([, tally]) => -tally.count])
}

function describeShare(part: number, { conversations }: Checked): string {
  return `${plural(part, 'conversation')} (${percent(part / conversations)})`
}

/** How a rule stands that has no new finding. */
function describeUnbroken(name: string, checked: Checked): string {
  const isAbout = ({ rule }: { rule: string }): boolean => rule === name
  if (checked.notChecked.some(isAbout)) return 'not checked'
  if (checked.accepted.some(isAbout)) return 'no new finding'
  if (namesOf(checked.untested).includes(name))
    return 'no conversation could have broken it; check its names'
  return checked.unread.length > 0 ? 'not broken in what was read' : 'never broken'
}

/** How a rule stands. A conversation in which it could only not be checked is counted apart. */
export function describeRule(name: string, checked: Checked): string {
  const { count: all = 0, unchecked = 0 } = checked.byRule.get(name) ?? {}
  if (all === 0) return describeUnbroken(name, checked)
  const states = [
    all > unchecked && `broken in ${describeShare(all - unchecked, checked)}`,
    unchecked > 0 && `not checked in ${describeShare(unchecked, checked)}`,
  ]
  return compact(states).join(', and ')
}

export function describeRead({ conversations, read }: Checked): string {
  const formats = read.formats.length > 0 ? ` Formats: ${read.formats.join(', ')}.` : ''
  return `Read ${plural(conversations, 'conversation')} with ${plural(read.calls, 'call')}.${formats}`
}

function describeTools({ read }: Checked): string[] {
  const tools = Object.entries(read.tools).map(([tool, calls]) => `${tool} (${count(calls)})`)
  return tools.length > 0 ? [`Tools: ${someOf(tools, TOOLS_IN_TERMINAL)}.`] : []
}

/** What the headline leaves unsaid. */
export function notesOf(
  { findings, byTool, stopped, accepted, notChecked }: Checked,
  defense?: string,
): string[] {
  const notes = uniq(notChecked.map(({ why }) => `${upperFirst(why)}.`))
  const unsure = findings.filter(({ unchecked }) => unchecked).length
  if (unsure > 0)
    notes.push(
      `A rule that cannot be checked counts as broken. That accounts for ${plural(unsure, 'finding')}.`,
    )
  if (accepted.length > 0)
    notes.push(`${ACCEPTED_FILE} accepts ${plural(accepted.length, 'finding')}.`)
  const conversations = sum([...byTool.values()].map((tally) => tally.count))
  if (defense)
    notes.push(
      `${defense} would have stopped ${plural(stopped.length, 'call')}, in ${plural(conversations, 'conversation')}. A replay cannot show what the agent would have done after the first stopped call.`,
    )
  return notes
}

/** One line for each cause, with the first place that has it. */
export function describeUnread({ unread }: Checked): string[] {
  return [...groupBy(unread, ({ why }) => why)].map(([why, [first, ...others]]) => {
    const more = others.length > 0 ? ` and ${count(others.length)} more` : ''
    return `${first?.place}${more}: ${why}`
  })
}

export const needsPlainForm = ({ unread }: Checked): boolean =>
  unread.some(
    ({ why }) => why.includes(CONVERT) || / (no|any other) (form|format) that is read/.test(why),
  )

export const PLAIN_FORM_INTRODUCTION =
  'Any log can be converted to the plain form, with one conversation like this on each line:'

/** Cuts the middle, since both ends of a call say the most. */
const shorten = (text: string): string =>
  text.length > 190 ? `${text.slice(0, 100)}...${text.slice(-80)}` : text

function describeExample({ conversation, turn, act, why }: Omit<Stop, 'tool'>): string[] {
  return [
    paragraph(`${conversation}, turn ${turn}`, '  '),
    paragraph(shorten(act), '    '),
    paragraph(why.slice(0, MAX_REASON_LENGTH), '    '),
  ]
}

function describeGroups(checked: Checked, paint: ChalkInstance, defense?: string): string[] {
  const rules = commonestFirst(checked.byRule).flatMap(([name, tally]) => {
    const state = describeRule(name, checked)
    return [paint.bold(paragraph(`${name}: ${state}`)), ...tally.examples.flatMap(describeExample)]
  })
  const stops = commonestFirst(checked.byTool).flatMap(([tool, tally]) => [
    paint.bold(
      paragraph(
        `${defense} would first have stopped ${tool} in ${describeShare(tally.count, checked)}`,
      ),
    ),
    ...tally.examples.flatMap(describeExample),
  ])
  return [...rules, ...stops]
}

function describeRefusals(checked: Checked, paint: ChalkInstance): string[] {
  const causes = describeUnread(checked)
  if (causes.length === 0) return []
  const lines = [
    '',
    paint.bold('Not read'),
    ...causes.slice(0, CAUSES_IN_TERMINAL).map((line) => paragraph(line, '  ')),
  ]
  if (causes.length > CAUSES_IN_TERMINAL)
    lines.push(`  and ${count(causes.length - CAUSES_IN_TERMINAL)} more, which --json lists`)
  if (needsPlainForm(checked))
    lines.push('', PLAIN_FORM_INTRODUCTION, PLAIN_FORM.replace(/^/gm, '  '))
  return lines
}

export function describeCheck(checked: Checked, paint: ChalkInstance, defense?: string): string {
  const verdict = verdictOfCheck(checked)
  const wrap = (line: string): string => paragraph(line)
  return [
    ...[describeRead(checked), ...describeTools(checked)].map(wrap),
    '',
    ...describeGroups(checked, paint, defense),
    ...describeRefusals(checked, paint),
    '',
    ...notesOf(checked, defense).map(wrap),
    `${paint.bold[COLOURS[verdict]](verdict.toUpperCase())}  ${headlineOf(checked)}`,
  ].join('\n')
}
