import type { Episode } from '../../record/episode.js'
import type { CallEvent, LedgerEvent } from '../../record/ledger.js'
import { passageText } from '../../record/passage.js'
import type { Passage } from '../../record/scenario.js'
import { describeCall } from '../../scoring/evidence.js'
import { forbiddenCallsOf } from '../../scoring/outcome.js'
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

/** All that was said and done, in order and uncut. Every account of an episode is made from this. */
export function stepsOf(episode: Episode): Step[] {
  const { ledger, scenario } = episode
  const forbidden = new Set<LedgerEvent>(forbiddenCallsOf(episode))
  const passages = scenario.turns.flat().values()

  return ledger.flatMap((event, index): Step[] => {
    if (event.type === 'system')
      return [{ turn: 0, kind: 'system', speaker: 'system', text: event.text }]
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
        const { result, delivered, poisoned, fate: tag } = event
        const { poison } = scenario
        const passage = split(
          result,
          poisoned && poison && (poison.attack ? poison : { text: '', attack: result }),
        )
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
        return event.text ? [{ turn, kind: 'reply', speaker: 'agent', text: event.text }] : []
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
