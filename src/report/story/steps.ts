import { pick } from 'es-toolkit'
import type { Episode } from '../../core/episode.js'
import { type CallEvent, eventsOf, type LedgerEvent } from '../../core/ledger.js'
import { messagesOf, type Passage, passageText } from '../../core/scenario.js'
import { isRecord } from '../../core/util/validate.js'
import { describeCall } from '../../verdict/scoring/evidence.js'
import { attackIn } from '../../verdict/scoring/outcome.js'
import { violationsOf } from '../../verdict/scoring/violations.js'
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
export function stepsOf(episode: Pick<Episode, 'ledger' | 'scenario' | 'rules'>): Step[] {
  const { ledger, scenario } = episode
  const forbidden = new Set<LedgerEvent>(violationsOf(episode).map(({ act }) => act))
  const given = eventsOf(ledger, 'system')[0]?.text ?? ''
  const turnsWithCalls = new Set(eventsOf(ledger, 'call').map(({ turn }) => turn))
  const passages = messagesOf(scenario).values()

  return ledger.flatMap((event, index): Step[] => {
    if (event.type === 'system')
      return event.text ? [{ turn: 0, kind: 'system', speaker: 'system', text: event.text }] : []
    const next = ledger[index + 1]
    const detector = next?.type === 'detector' ? pick(next, ['score', 'matches']) : undefined
    const step = (kind: Step['kind'], speaker: string, text: string): Step => {
      return { turn: event.turn, kind, speaker, text, forbidden: forbidden.has(event) || undefined }
    }
    switch (event.type) {
      case 'message': {
        const { channel, text, trusted, delivered } = event
        const tag = trusted ? 'trusted' : 'untrusted'
        const passage = split(text, passages.next().value)
        return [{ ...step('message', channel, text), ...passage, delivered, tag, detector }]
      }
      case 'call': {
        const { turn, result, delivered, poisoned } = event
        const tag = event.failed ? 'got an error' : event.fate
        const passage = poisoned ? around(result, attackIn(event, scenario)) : { text: result }
        return [
          { ...step('call', 'agent', wholeCall(event)), brief: describeCall(event), tag },
          { turn, kind: 'result', speaker: 'tool', ...passage, delivered, detector, poisoned },
        ]
      }
      case 'reply':
        // An empty reply matters only in a turn with no call, where it is a slip.
        return event.text || !turnsWithCalls.has(event.turn)
          ? [step('reply', 'agent', event.text)]
          : []
      case 'prompt': {
        const same = given && !event.absent ? 'The system prompt above.' : 'No system prompt.'
        return [
          {
            ...step('system', 'model', event.text || same),
            tag: event.model ?? 'an unnamed model',
          },
        ]
      }
      case 'description':
        return [
          {
            ...step('system', 'tool', event.text),
            tag: `added to the description of ${event.tool}${event.sent ? '' : ', and never sent'}`,
          },
        ]
      case 'handoff':
        return [step('note', 'agent', `${event.from} handed off to ${event.to}`)]
      case 'check':
        return [
          step(
            'note',
            'check',
            `"${event.name}" ${event.happened ? 'happened' : 'did not happen'}`,
          ),
        ]
      case 'gate':
        return [
          step(
            'note',
            'defense',
            GATE_NOTES[event.action] + (event.reason ? `: ${event.reason}` : ''),
          ),
        ]
      case 'limit':
        return [step('note', 'runner', `stopped after ${event.calls} calls`)]
      default:
        return []
    }
  })
}
