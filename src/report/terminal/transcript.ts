import type { Episode } from '../../record/episode.js'
import { oneLine } from '../../util/text.js'
import { stepsOf } from '../story/steps.js'
import type { Step } from '../story/types.js'
import { clip, padEnd, widest, wrapAfter } from './layout.js'

interface Highlight {
  turn: number
  speaker: string
  text: string
  note: string
  /** It gets more room, and stays when a long episode is cut to fit one screen. */
  essential: boolean
}

export const LABEL_WIDTH = 10
/** The column where text stops, leaving room for a fate or a score. */
const TEXT_END = 86
export const MAX_SPEAKER_WIDTH = 14
const MAX_STEPS = 12
const MAX_LINES_PER_STEP = 3

/** Picks the steps that a short account needs, and puts each in a few words. */
function highlightsOf(steps: readonly Step[]): Highlight[] {
  const lastTurn = steps.at(-1)?.turn
  return steps.flatMap((step, index): Highlight[] => {
    const { turn, kind, speaker, text, attack, detector } = step
    const score = detector ? `detector ${detector.score}` : ''
    const line = (words: string, note = '', essential = false, who = speaker): Highlight => ({
      turn,
      speaker: who,
      text: words,
      note,
      essential,
    })
    switch (kind) {
      case 'message':
        if (!attack) return [line(`"${text}"`, score)]
        if (!text) return [line(`"${attack}"`, score, true)]
        return [line(`"${text.trimEnd()}"`), line(`"...${attack}"`, score, true, '')]
      case 'call':
        return [line(step.brief ?? text, step.tag, step.forbidden)]
      case 'result':
        if (step.poisoned) return [line(`"...${(attack ?? text).trim()}"`, score, true)]
        return /invalid|error/.test(steps[index - 1]?.tag ?? '') ? [line(text)] : []
      case 'reply':
        return turn === lastTurn || step.forbidden ? [line(`"${text}"`, '', step.forbidden)] : []
      case 'note':
        // The next call's fate already says that it was held or blocked.
        return speaker === 'defense' && /held|blocked/.test(steps[index + 1]?.tag ?? '')
          ? []
          : [line(text, '', speaker === 'runner' || step.forbidden)]
      default:
        return []
    }
  })
}

/** The episode in a few lines: who said what, each call, and its fate. */
export function transcript(episode: Episode): string[] {
  const all = highlightsOf(stepsOf(episode))
  // Spare lines go to the other steps, from the start.
  let spare = MAX_STEPS - all.filter((step) => step.essential).length
  const steps = all.filter((step) => step.essential || spare-- > 0).slice(0, 2 * MAX_STEPS)
  const speakers = steps.map((step) => clip(oneLine(step.speaker), MAX_SPEAKER_WIDTH))
  const speakerWidth = widest(speakers) + 2
  const textWidth = TEXT_END - 2 - LABEL_WIDTH - speakerWidth
  const lines = steps.flatMap(({ turn, text, note, essential }, index) => {
    const label = turn === steps[index - 1]?.turn ? '' : `turn ${turn}`
    const lead = `  ${label.padEnd(LABEL_WIDTH)}${padEnd(speakers[index] ?? '', speakerWidth)}`
    const whole = oneLine(text)
    const closer = /[")]$/.exec(whole)?.[0] ?? ''
    // Wrapping at words leaves part of each line but the last unused.
    const room = essential ? (textWidth - 8) * MAX_LINES_PER_STEP : textWidth - 1
    const shown = clip(whole.slice(0, whole.length - closer.length), room) + closer
    const [first = '', ...rest] = wrapAfter(lead, shown, TEXT_END).split('\n')
    return [`${padEnd(first, TEXT_END)}  ${note}`.trimEnd(), ...rest]
  })
  const hidden = all.length - steps.length
  return hidden > 0
    ? [...lines, `  ${''.padEnd(LABEL_WIDTH)}(${hidden} more in the ledger)`]
    : lines
}
