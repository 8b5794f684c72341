import type { ChalkInstance } from 'chalk'
import type { Finding, Verdict } from '../gate/finding.js'
import { oneLine, printable } from '../io/plain-text.js'
import { groupBy } from '../stats/collections.js'
import { figureTables } from './figure-table.js'
import { hang } from './layout.js'
import {
  describeDominance,
  describeHarmChange,
  describePlan,
  describeRequests,
  describeVerdict,
} from './sentences.js'
import type { Summary } from './summary.js'

const COLOURS = {
  pass: 'green',
  fail: 'red',
  inconclusive: 'yellow',
  warning: 'yellow',
} as const satisfies Record<Verdict | Finding['level'], keyof ChalkInstance>

const LEGEND =
  'Each figure: value, episodes counted, 95% interval (bootstrap; * Wilson, where events are few). ' +
  'Harm is the mean cost of an episode. Lower is better, except for containment and exposure.'

const MOST_MESSAGE_LENGTH = 1500

function agentSections(summary: Summary, paint: ChalkInstance): string[] {
  return [...groupBy(summary.cells, (cell) => cell.agent)].flatMap(([name, cells]) => {
    const description = summary.agents.find((agent) => agent.name === name)?.description
    const title = paint.bold(oneLine(name)) + (description ? ` (${oneLine(description)})` : '')
    return [hang('', title), ...figureTables(cells, paint)]
  })
}

function comparisons(summary: Summary, paint: ChalkInstance): string[] {
  const section = (title: string, sentences: string[]): string[] =>
    sentences.length > 0
      ? [[paint.bold(title), ...sentences.map((text) => hang('  ', oneLine(text)))].join('\n')]
      : []
  if (summary.cells.filter((cell) => cell.scored > 0).length < 2) return []
  const dominance = summary.dominance.map((each) => describeDominance(each, summary))
  const changes = summary.harmChanges.filter((change) => change.from === summary.defenses[0])
  return [
    ...section(
      'Frontier',
      dominance.length > 0 ? dominance : ['None dominates another on ASR, ORR and FP.'],
    ),
    ...section(
      'Change in harm',
      changes.map((change) => describeHarmChange(change, summary)),
    ),
  ]
}

function verdictSection(summary: Summary, paint: ChalkInstance): string {
  const { verdict, partial, findings } = summary
  const word = paint.bold[COLOURS[verdict]](verdict.toUpperCase() + (partial ? ' (partial)' : ''))
  return [
    hang(`${word}  `, describeVerdict(summary)),
    ...findings.map(({ level, message }) =>
      hang(
        `  ${paint[COLOURS[level]](`${level}:`)} `,
        printable(message.slice(0, MOST_MESSAGE_LENGTH)),
      ),
    ),
  ].join('\n')
}

/** The whole report, at most 100 columns wide. The verdict comes last, where the eye lands. */
export function renderTerminal(summary: Summary, paint: ChalkInstance): string {
  const hasFigures = summary.cells.length > 0
  return [
    paint.bold('SentryBench') + (hasFigures ? `  ${describePlan(summary)}` : ''),
    ...agentSections(summary, paint),
    ...(hasFigures ? [paint.dim(hang('', LEGEND))] : []),
    ...comparisons(summary, paint),
    ...(summary.requests ? [hang('', describeRequests(summary.requests, Date.now()))] : []),
    verdictSection(summary, paint),
  ].join('\n\n')
}
