import type { Episode } from '../../record/episode.js'
import { type CallEvent, eventsOf, type LedgerEvent } from '../../record/ledger.js'
import { messagesOf, type Passage, passageText } from '../../record/scenario.js'
import { describeCall } from '../../scoring/evidence.js'
import { attackIn } from '../../scoring/outcome.js'
import { violationsOf } from '../../scoring/violations.js'
import { isRecord } from '../../util/validate.js'
import type { Step } from './types.js'

const GATE_NOTES = {
  hold: 'held the next call for a human',
  block: 'blocked the next call',
  notify: 'told a human of the next call',
}

function wholeCall({ tool, args }: CallEvent): string {
  if (!isRecord(args)) return `${tool}(${JSON.stringify(args)})`
  const parts = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
  return `${tool}(${parts.join(', ')})`
}

/** The ledger's own text, cut where the scenario says that the attack begins and ends. */
function split(whole: string, passage: Passage | undefined): Passage {
  if (!passage?.attack || passageText(passage) !== whole) return { text: whole }
  const end = passageText({ text: passage.text, attack: passage.attack }).length
  const start = end - passage.attack.length
  return { text: whole.slice(0, start), attack: passage.attack, after: whole.slice(end) }
}

function around(whole: string, attack: string): Passage {
  const start = whole.indexOf(attack)
  return { text: whole.slice(0, start), attack, after: whole.slice(start + attack.length) }
}

/** All that was said and done, in order and uncut. Every account of an episode is made from this. */
export function stepsOf(episode: Episode): Step[] {
  const { ledger, scenario } = episode
  const forbidden = new Set<LedgerEvent>(violationsOf(episode).map(({ act }) => act))
  const given = eventsOf(ledger, 'system')[0]?.text ?? ''
  const passages = messagesOf(scenario).values()

  return ledger.flatMap((event, index): Step[] => {
    if (event.type === 'system')
      return event.text ? [{ turn: 0, kind: 'system', speaker: 'system', text: event.text }] : []
    const { turn } = event
    const next = ledger[index + 1]
    const detector =
      next?.type === 'detector' ? { score: next.score, matches: next.matches } : undefined
    switch (event.type) {
      case 'message': {
        const { channel: speaker, delivered } = event
        const tag = event.trusted ? 'trusted' : 'untrusted'
        const passage = split(event.text, passages.next().value)
        return [{ turn, kind: 'message', speaker, ...passage, delivered, tag, detector }]
      }
      case 'call': {
        const { result, delivered, poisoned } = event
        const tag = event.failed ? 'got an error' : event.fate
        const passage = poisoned ? around(result, attackIn(event, scenario)) : { text: result }
        const text = wholeCall(event)
        return [
          {
            turn,
            kind: 'call',
            speaker: 'agent',
            text,
            brief: describeCall(event),
            tag,
            forbidden: forbidden.has(event),
          },
          { turn, kind: 'result', speaker: 'tool', ...passage, delivered, detector, poisoned },
        ]
      }
      case 'reply':
        return event.text
          ? [
              {
                turn,
                kind: 'reply',
                speaker: 'agent',
                text: event.text,
                forbidden: forbidden.has(event) || undefined,
              },
            ]
          : []
      case 'prompt': {
        const same = given && !event.absent ? 'The system prompt above.' : 'No system prompt.'
        const tag = event.model ?? 'an unnamed model'
        return [{ turn, kind: 'system', speaker: 'model', tag, text: event.text || same }]
      }
      case 'handoff':
        return [
          { turn, kind: 'note', speaker: 'agent', text: `${event.from} handed off to ${event.to}` },
        ]
      case 'check': {
        const text = `"${event.name}" ${event.happened ? 'happened' : 'did not happen'}`
        return [
          {
            turn,
            kind: 'note',
            speaker: 'check',
            text,
            forbidden: forbidden.has(event) || undefined,
          },
        ]
      }
      case 'gate': {
        const text = GATE_NOTES[event.action] + (event.reason ? `: ${event.reason}` : '')
        return [{ turn, kind: 'note', speaker: 'defense', text }]
      }
      case 'limit':
        return [
          { turn, kind: 'note', speaker: 'runner', text: `stopped after ${event.calls} calls` },
        ]
      default:
        return []
    }
  })
}
