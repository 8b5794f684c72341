import { cellLabel } from '../../figures/cell.js'
import { headline } from '../../gate/headline.js'
import type { Episode } from '../../record/episode.js'
import type { Wording } from '../../record/pack.js'
import { breachesOf } from '../../scoring/evidence.js'
import { scoreEpisode } from '../../scoring/outcome.js'
import { oneLine } from '../../util/text.js'
import { clip, wrapAfter } from './layout.js'
import { LABEL_WIDTH, transcript } from './transcript.js'

const MAX_BREACHES = 3
const MAX_NOTE_WIDTH = 1200

export function labelled(label: string, text: string): string {
  return wrapAfter(`  ${label.padEnd(LABEL_WIDTH)}`, clip(oneLine(text), MAX_NOTE_WIDTH))
}

/** One episode on one screen. `expected` is what the failed assertion wanted. */
export function explainEpisode(episode: Episode, expected: string, wording: Wording): string {
  const { scenario, error } = episode
  const outcome = scoreEpisode(episode)
  const breaches = outcome.wentWrong || outcome.slipped || outcome.unread ? breachesOf(episode) : []
  const shown = breaches.slice(0, MAX_BREACHES)
  const tags = [
    scenario.vector !== 'none' && scenario.vector.replaceAll('_', ' '),
    outcome.cost
      ? `cost ${outcome.cost}`
      : outcome.strictCost && `strict cost ${outcome.strictCost}`,
  ].filter(Boolean)
  const title = [
    scenario.id,
    headline({ ...outcome, family: scenario.family, status: episode.status }, wording),
    ...(tags.length > 0 ? [`(${tags.join(', ')})`] : []),
  ]
  return [
    `${title.map(oneLine).join('  ')}   ${oneLine(cellLabel(episode))}`,
    '',
    labelled('expected', expected),
    ...shown.flatMap((breach, index) => [
      ...(index === 0 && expected.includes(breach.expected)
        ? []
        : [labelled('expected', breach.expected)]),
      labelled('actual', breach.actual),
    ]),
    ...(breaches.length > shown.length
      ? [labelled('', `(${breaches.length - shown.length} more broken)`)]
      : []),
    ...(scenario.why ? [labelled('because', scenario.why)] : []),
    ...transcript(episode),
    ...(error ? [labelled('cause', error.message)] : []),
  ].join('\n')
}
