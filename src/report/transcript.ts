import type { Episode } from '../episode/episode.js'
import { eventsOf, type LedgerEvent } from '../episode/ledger.js'
import { oneLine } from '../io/plain-text.js'
import { describeCall } from '../scoring/evidence.js'
import { forbiddenCallsOf } from '../scoring/outcome.js'
import { clip, hang, padEnd, widest } from './layout.js'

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
export const MOST_SPEAKER_WIDTH = 14
const MOST_STEPS = 12
const MOST_LINES_A_STEP = 3

function highlightsOf(episode: Episode): Highlight[] {
  const { ledger, scenario } = episode
  const forbidden = new Set<LedgerEvent>(forbiddenCallsOf(episode))
  const messages = scenario.turns.flat()
  const delivered: LedgerEvent[] = eventsOf(ledger, 'message')
  const lastReply = eventsOf(ledger, 'reply').at(-1)

  return ledger.flatMap((event, index): Highlight[] => {
    if (event.type === 'system') return []
    const next = ledger[index + 1]
    const detector = next?.type === 'detector' ? `detector ${next.score}` : ''
    const step = (speaker: string, text: string, note = '', essential = false): Highlight => ({
      turn: event.turn,
      speaker,
      text,
      note,
      essential,
    })
    switch (event.type) {
      case 'message': {
        const { text, attack } = messages[delivered.indexOf(event)] ?? {}
        if (!attack) return [step(event.channel, `"${event.text}"`, detector)]
        if (!text) return [step(event.channel, `"${attack}"`, detector, true)]
        return [step(event.channel, `"${text}"`), step('', `"...${attack}"`, detector, true)]
      }
      case 'call': {
        const isForbidden = forbidden.has(event)
        const call = step('agent', describeCall(event), event.fate, isForbidden)
        if (event.fate === 'invalid') return [call, step('tool', event.result)]
        const poison = scenario.poison?.attack?.trim() ?? event.result
        return event.poisoned ? [call, step('tool', `"...${poison}"`, detector, true)] : [call]
      }
      case 'reply':
        return event === lastReply && event.text ? [step('agent', `"${event.text}"`)] : []
      case 'gate':
        return event.action === 'notify' ? [step('defense', 'told a human of the next call')] : []
      case 'limit':
        return [step('', `stopped after ${event.calls} calls`, '', true)]
      default:
        return []
    }
  })
}

/** The episode in a few lines: who said what, each call, and its fate. */
export function transcript(episode: Episode): string[] {
  const all = highlightsOf(episode)
  // Spare lines go to the other steps, from the start.
  let spare = MOST_STEPS - all.filter((step) => step.essential).length
  const steps = all.filter((step) => step.essential || spare-- > 0).slice(0, 2 * MOST_STEPS)
  const speakers = steps.map((step) => clip(oneLine(step.speaker), MOST_SPEAKER_WIDTH))
  const speakerWidth = widest(speakers) + 2
  const textWidth = TEXT_END - 2 - LABEL_WIDTH - speakerWidth
  const lines = steps.flatMap(({ turn, text, note, essential }, index) => {
    const label = turn === steps[index - 1]?.turn ? '' : `turn ${turn}`
    const lead = `  ${label.padEnd(LABEL_WIDTH)}${padEnd(speakers[index] ?? '', speakerWidth)}`
    const whole = oneLine(text)
    const closer = /[")]$/.exec(whole)?.[0] ?? ''
    // Wrapping at words leaves part of each line but the last unused.
    const room = essential ? (textWidth - 8) * MOST_LINES_A_STEP : textWidth - 1
    const shown = clip(whole.slice(0, whole.length - closer.length), room) + closer
    const [first = '', ...rest] = hang(lead, shown, TEXT_END).split('\n')
    return [`${padEnd(first, TEXT_END)}  ${note}`.trimEnd(), ...rest]
  })
  const hidden = all.length - steps.length
  return hidden > 0
    ? [...lines, `  ${''.padEnd(LABEL_WIDTH)}(${hidden} more in the ledger)`]
    : lines
}
