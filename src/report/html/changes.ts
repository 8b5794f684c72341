import { upperFirst } from 'es-toolkit'
import type { Failure, Summary, TestName } from '../../gate/summary.js'
import { groupBy } from '../../util/collections.js'
import { plural } from '../../util/text.js'
import { describeChanges } from '../changes.js'
import { describeFailure, describeRecord, evidenceLines } from '../failures.js'
import { describeBaselineChanges, groupFailures, shortLabel } from '../sentences.js'
import { type Contrasts, testKey } from '../story/baseline-run.js'
import { trialLabel } from '../story/story.js'
import { browse, list, type Markup, markup } from './markup.js'
import { groupId } from './reasons.js'

const MAX_FAILURES = 6
const MAX_IMPROVED = 40

function episodeLink(test: TestName | Failure, label: string): Markup {
  const { scenario, agent, defense } = test
  return browse(
    {
      scenario,
      agent,
      defense,
      ...('trial' in test && { take: trialLabel({ trial: test.trial }) }),
    },
    label,
  )
}

function failureItem(alike: Failure[], summary: Summary, contrasts?: Contrasts): Markup {
  const [first] = alike as [Failure]
  const under = alike.map(
    (test, index) => markup`${index > 0 && ', '}${episodeLink(test, shortLabel(test, summary))}`,
  )
  const record = upperFirst(describeRecord(first))
  const note = markup`${summary.cells.length > 1 && markup`Under ${under}. `}${record && `${record}.`}`
  const lines = [...evidenceLines(first), ...(contrasts?.get(testKey(first))?.lines ?? [])].map(
    ([label, text]) => markup`<dt>${upperFirst(label)}</dt><dd>${text}</dd>`,
  )
  return markup`<li><p><b>${episodeLink(first, first.scenario)}</b> ${upperFirst(describeFailure(first, summary))}. <span class="aside">${note}</span></p>
<dl>${lines}</dl>
<details><summary>Rerun it</summary>${alike.map(({ rerun }) => markup`<p><code>${rerun}</code></p>`)}</details></li>`
}

/** Tests of one scenario that went wrong in the same way are told once. */
function failureGroups(summary: Summary, contrasts?: Contrasts): Markup[] {
  return groupFailures(summary).map(([title, failures], index) => {
    const kinds = groupBy(failures, (failure) => {
      const { scenario, kind, trial, what, evidence, before, now } = failure
      const lines = contrasts?.get(testKey(failure))?.lines
      return JSON.stringify([scenario, kind, trial, what, evidence, before, now, lines])
    })
    const shown = [...kinds.values()].slice(0, MAX_FAILURES)
    return markup`<h3>${title}: ${plural(failures.length, 'test')}</h3>
<ul class="failures">${shown.map((alike) => failureItem(alike, summary, contrasts))}</ul>
${kinds.size > MAX_FAILURES && markup`<p>${browse({ reason: groupId(index) }, `See all ${failures.length.toLocaleString('en-US')}`)}</p>`}`
  })
}

function introduction({ plan, failures, improved }: Summary, hasMoved: boolean): Markup | false {
  const { reference, recordsBaseline } = plan
  if (recordsBaseline)
    return markup`<p>This run was made to record the baseline in ${recordsBaseline}, so it is compared with none.</p>`
  if (!reference)
    return markup`<p>This run had no baseline to compare with. Record one with <code>npx sentrybench baseline</code>.</p>`
  return (
    failures.length + improved.length === 0 &&
    !hasMoved &&
    markup`<p>In the episodes that were scored, nothing differs from the baseline in ${reference.source} by enough to report.</p>`
  )
}

export function changesSection(summary: Summary, contrasts?: Contrasts): Markup {
  const { improved, plan, failures } = summary
  const part = (title: string, body: Markup | false | undefined): Markup | false | undefined =>
    body && markup`<h3>${title}</h3>${body}`
  const better = improved
    .slice(0, MAX_IMPROVED)
    .map(
      (test) => markup`<li>${episodeLink(test, test.scenario)} (${shortLabel(test, summary)})</li>`,
    )
  const moved = describeBaselineChanges(summary)
  const title = plan.reference
    ? 'What changed'
    : failures.length > 0
      ? 'What failed'
      : 'The baseline'
  return markup`<section id="changes"><h2>${title}</h2>
${introduction(summary, moved.length > 0)}
${failureGroups(summary, contrasts)}
${part('Accepted by override', list(describeChanges(plan.reference?.accepted ?? [])))}
${part(
  `Improved: ${plural(improved.length, 'test')}`,
  improved.length > 0 &&
    markup`<ul class="inline">${better}${improved.length > MAX_IMPROVED && markup`<li>and more, in summary.json</li>`}</ul>`,
)}
${part('Change in the figures (rates in points)', list(moved))}
</section>`
}
