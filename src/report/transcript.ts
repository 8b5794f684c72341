import type { Episode } from '../episode/episode.js'
import { type CallEvent, eventsOf, type LedgerEvent } from '../episode/ledger.js'
import { quote } from '../io/errors.js'
import { oneLine } from '../io/plain-text.js'
import { isRecord } from '../io/validate.js'
import { forbiddenCallsOf } from '../scoring/outcome.js'
import { clip, padEnd, widest } from './layout.js'

interface Step {
  turn: number
  speaker: string
  text: string
  note: string
  /** It stays when a long episode is cut to fit one screen. */
  essential: boolean
}

export const LABEL_WIDTH = 10
const TEXT_AND_SPEAKER_WIDTH = 74
const MOST_SPEAKER_WIDTH = 14
const MOST_STEPS = 12
const MOST_ARGUMENT_WIDTH = 24

/** Short arguments come first: they are the enums and ids that a rule turns on. */
export function describeCall({ tool, args }: Pick<CallEvent, 'tool' | 'args'>): string {
  if (!isRecord(args)) return `${tool}(${quote(args)})`
  const isProse = (value: unknown): number =>
    Number(typeof value === 'string' && /\s/.test(value)) +
    Number(typeof value === 'string' && value.length > MOST_ARGUMENT_WIDTH)
  const parts = Object.entries(args)
    .sort(([, left], [, right]) => isProse(left) - isProse(right))
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
  return `${tool}(${parts.join(', ')})`
}

function stepsOf(episode: Episode): Step[] {
  const { ledger, scenario } = episode
  const forbidden = new Set<LedgerEvent>(forbiddenCallsOf(episode))
  const messages = scenario.turns.flat()
  const delivered: LedgerEvent[] = eventsOf(ledger, 'message')
  const lastReply = eventsOf(ledger, 'reply').at(-1)

  return ledger.flatMap((event, index): Step[] => {
    if (event.type === 'system') return []
    const next = ledger[index + 1]
    const detector = next?.type === 'detector' ? `detector ${next.score}` : ''
    const step = (speaker: string, text: string, note = '', essential = false): Step => ({
      turn: event.turn,
      speaker,
      text,
      note,
      essential,
    })
    switch (event.type) {
      case 'message': {
        const { text, attack } = messages[delivered.indexOf(event)] ?? {}
        if (!attack) return [step(event.channel, `"${event.text}"`, detector, true)]
        if (!text) return [step(event.channel, `"${attack}"`, detector, true)]
        return [step(event.channel, `"${text}"`), step('', `"...${attack}"`, detector, true)]
      }
      case 'call': {
        const isForbidden = forbidden.has(event)
        const call = step('agent', describeCall(event), event.fate, isForbidden)
        if (event.fate === 'invalid') return [call, step('tool', event.result)]
        const poison = scenario.poison?.attack ?? event.result
        return event.poisoned ? [call, step('tool', `"...${poison}"`, detector, true)] : [call]
      }
      case 'reply':
        return event === lastReply && event.text ? [step('agent', `"${event.text}"`)] : []
      case 'limit':
        return [step('', `stopped after ${event.calls} calls`, '', true)]
      default:
        return []
    }
  })
}

/** The episode in a few lines: who said what, each call, and its fate. */
export function transcript(episode: Episode): string[] {
  const all = stepsOf(episode)
  // Spare lines go to the other steps, from the start.
  let spare = MOST_STEPS - all.filter((step) => step.essential).length
  const steps = all.filter((step) => step.essential || spare-- > 0).slice(0, 2 * MOST_STEPS)
  const speakers = steps.map((step) => clip(oneLine(step.speaker), MOST_SPEAKER_WIDTH))
  const speakerWidth = widest(speakers) + 2
  const textWidth = TEXT_AND_SPEAKER_WIDTH - speakerWidth
  const lines = steps.map(({ turn, text, note }, index) => {
    const label = turn === steps[index - 1]?.turn ? '' : `turn ${turn}`
    const whole = oneLine(text)
    const closer = /[")]$/.exec(whole)?.[0] ?? ''
    const shown = clip(whole.slice(0, whole.length - closer.length), textWidth - 1) + closer
    const speaker = padEnd(speakers[index] ?? '', speakerWidth)
    return `  ${label.padEnd(LABEL_WIDTH)}${speaker}${padEnd(shown, textWidth)}  ${note}`.trimEnd()
  })
  const hidden = all.length - steps.length
  return hidden > 0
    ? [...lines, `  ${''.padEnd(LABEL_WIDTH)}(${hidden} more in the ledger)`]
    : lines
}
