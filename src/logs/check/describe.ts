import type { ChalkInstance } from 'chalk'
import { sortBy, sum, upperFirst } from 'es-toolkit'
import type { Rule } from '../../core/pattern.js'
import { namesOf } from '../../core/util/named.js'
import { plural } from '../../core/util/text.js'
import { folded, list, markup, shortList } from '../../report/html/markup.js'
import { renderPage } from '../../report/html/page.js'
import { transcript } from '../../report/html/transcript.js'
import { stepsOf } from '../../report/story/steps.js'
import { truncateStep } from '../../report/story/story.js'
import { COLOURS } from '../../report/terminal/colour.js'
import { paragraph } from '../../report/terminal/layout.js'
import { findBreaks } from '../../rules/breaks.js'
import { percent } from '../../verdict/figures/format.js'
import type { Verdict } from '../../verdict/gate/finding.js'
import type { Checked, Tally } from './check.js'

const SHOWN = 3

const REPLAY_LIMIT =
  'A replay cannot show what the agent would have done after the first stopped call.'

export function verdictOfCheck({ broken, unread, conversations }: Checked): Verdict {
  return broken > 0 ? 'fail' : unread.length > 0 || conversations === 0 ? 'inconclusive' : 'pass'
}

const headlineOf = ({ broken, conversations, unread, byRule }: Checked): string =>
  (byRule.size > 0
    ? `${broken.toLocaleString('en-US')} of ${plural(conversations, 'conversation')} broke a rule`
    : `${plural(conversations, 'conversation')} replayed`) +
  (unread.length > 0
    ? `, and ${unread.length.toLocaleString('en-US')} could not be read whole`
    : '')

const byCount = (tallies: Map<string, Tally>): [string, Tally][] =>
  sortBy([...tallies], [([, { count }]) => -count])

/** Each rule, then each tool that the defense would have stopped, with its count in words. */
function groupsOf(
  { byRule, byTool, untested, conversations }: Checked,
  defense?: string,
): [title: string, Tally][] {
  const share = (count: number): string =>
    `${plural(count, 'conversation')} (${percent(count / conversations)})`
  const ofRule = (name: string, { count }: Tally): string =>
    count > 0
      ? `broken in ${share(count)}`
      : namesOf(untested).includes(name)
        ? 'no conversation could have broken it; check its names'
        : 'never broken'
  return [
    ...byCount(byRule).map(([name, each]): [string, Tally] => [
      `${name}: ${ofRule(name, each)}`,
      each,
    ]),
    ...byCount(byTool).map(([tool, each]): [string, Tally] => [
      `${defense} would first have stopped ${tool} in ${share(each.count)}`,
      each,
    ]),
  ]
}

function describeStops({ byTool, stopped }: Checked, defense?: string): string[] {
  const count = sum([...byTool.values()].map((each) => each.count))
  return defense
    ? [
        `${defense} would have stopped ${plural(stopped.length, 'call')}, in ${plural(count, 'conversation')}. ${REPLAY_LIMIT}`,
      ]
    : []
}

const describeUnread = ({ unread }: Checked): string[] =>
  unread.map(({ place, why }) => `${place}: ${why}`)

export function describeCheck(checked: Checked, paint: ChalkInstance, defense?: string): string {
  const verdict = verdictOfCheck(checked)
  const unread = describeUnread(checked)
  return [
    ...groupsOf(checked, defense).flatMap(([title, { examples }]) => [
      paint.bold(paragraph(title)),
      ...examples
        .slice(0, SHOWN)
        .map(({ conversation, what }) =>
          paragraph(
            `${conversation.name}: ${what.length > 300 ? `${what.slice(0, 140)}...${what.slice(-150)}` : what}`,
            '  ',
          ),
        ),
    ]),
    ...(unread.length > 0
      ? [paint.bold('Not read'), ...unread.slice(0, 2 * SHOWN).map((line) => paragraph(line, '  '))]
      : []),
    '',
    ...describeStops(checked, defense).map((line) => paragraph(line)),
    `${paint.bold[COLOURS[verdict]](verdict.toUpperCase())}  ${headlineOf(checked)}`,
  ].join('\n')
}

export function renderCheckPage(checked: Checked, rules: Rule[], defense?: string): string {
  const verdict = verdictOfCheck(checked)
  const groups = groupsOf(checked, defense).map(([title, { count, examples }]) => {
    const told = examples.map(({ conversation: { name, ledger }, what }) =>
      folded(
        `${name}: ${what}`,
        transcript(
          stepsOf(
            { ledger },
            findBreaks(ledger, rules).map(({ act }) => act),
          ).map(truncateStep),
        ),
      ),
    )
    return markup`<h3>${title}</h3>${told}${count > told.length && markup`<p class="aside">These are the first ${told.length}. <code>--json</code> lists all.</p>`}`
  })
  const unread = describeUnread(checked).slice(0, 200)
  const body = markup`<header><p><b>SentryBench</b> <span class="aside">check</span></p></header><main>
<section class="verdict ${verdict}"><h1>${upperFirst(verdict)}</h1><p class="lead">${headlineOf(checked)}.</p>${list(describeStops(checked, defense))}</section>
<section>${groups}${unread.length > 0 && markup`<h3>Not read</h3>${shortList(unread, 10)}`}</section></main>`
  return renderPage(verdict, body)
}
