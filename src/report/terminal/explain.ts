import type { Episode } from '../../core/episode.js'
import type { Wording } from '../../core/pack.js'
import { oneLine } from '../../core/util/text.js'
import { cellLabel } from '../../verdict/figures/cell.js'
import { headline } from '../../verdict/gate/headline.js'
import { breachesOf } from '../../verdict/scoring/evidence.js'
import { scoreEpisode } from '../../verdict/scoring/outcome.js'
import { stepsOf } from '../story/steps.js'
import type { Step } from '../story/types.js'
import { clip, LABEL_WIDTH, marginsOf, padEnd, widest, wrapAfter } from './layout.js'

const MAX_BREACHES = 3
const MAX_NOTE_WIDTH = 1200
/** The column where text stops, leaving room for a fate or a score. */
const TEXT_END = 86
const MAX_STEPS = 12
const MAX_LINES_PER_STEP = 3

export const labelled = (label: string, text: string): string =>
  wrapAfter(`  ${label.padEnd(LABEL_WIDTH)}`, clip(oneLine(text), MAX_NOTE_WIDTH))

interface Highlight extends Pick<Step, 'turn' | 'speaker' | 'text'> {
  note?: string
  /** It gets more room, and stays when a long episode is cut to fit one screen. */
  essential?: boolean
}

/** The step in a few words, if a short account needs it. */
function highlightsOf(step: Step, index: number, steps: readonly Step[]): Highlight[] {
  const { turn, kind, speaker, text, attack, detector, forbidden } = step
  const note = detector && `detector ${detector.score}`
  const line = { turn, speaker, text, essential: forbidden }
  const quoted = { ...line, text: `"${text.trimEnd()}"` }
  const attacked = { ...line, text: `"...${(attack ?? text).trim()}"`, note, essential: true }
  if (kind === 'message' && !attack) return [{ ...quoted, note }]
  if (kind === 'message')
    return text ? [quoted, { ...attacked, speaker: '' }] : [{ ...attacked, text: `"${attack}"` }]
  if (kind === 'call') return [{ ...line, text: step.brief ?? text, note: step.tag }]
  if (kind === 'reply') return turn === steps.at(-1)?.turn || forbidden ? [quoted] : []
  if (step.poisoned) return [attacked]
  if (kind === 'result') return /invalid|error/.test(steps[index - 1]?.tag ?? '') ? [line] : []
  // The next call's fate already says that it was held or blocked.
  const isTold = speaker === 'defense' && /held|blocked/.test(steps[index + 1]?.tag ?? '')
  return kind === 'note' && !isTold
    ? [{ ...line, essential: speaker === 'runner' || forbidden }]
    : []
}

/** The episode in a few lines: who said what, each call, and its fate. */
function transcript(episode: Episode): string[] {
  const all = stepsOf(episode).flatMap(highlightsOf)
  // Spare lines go to the other steps, from the start.
  let spare = MAX_STEPS - all.filter((step) => step.essential).length
  const steps = all.filter((step) => step.essential || spare-- > 0).slice(0, 2 * MAX_STEPS)
  const margins = marginsOf(steps)
  const width = TEXT_END - widest(margins)
  const lines = steps.flatMap(({ text, note = '', essential }, index) => {
    const whole = oneLine(text)
    const closer = /[")]$/.exec(whole)?.[0] ?? ''
    // Wrapping at words leaves part of each line but the last unused.
    const room = essential ? (width - 8) * MAX_LINES_PER_STEP : width - 1
    const shown = clip(whole.slice(0, whole.length - closer.length), room) + closer
    const [first = '', ...rest] = wrapAfter(margins[index] ?? '', shown, TEXT_END).split('\n')
    return [`${padEnd(first, TEXT_END)}  ${note}`.trimEnd(), ...rest]
  })
  const hidden = all.length - steps.length
  return hidden > 0 ? [...lines, labelled('', `(${hidden} more in the ledger)`)] : lines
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
