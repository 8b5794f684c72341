import { pick } from 'es-toolkit'
import {
  type CallEvent,
  eventsOf,
  isRecord,
  type LedgerEvent,
  messagesOf,
  type Passage,
  passageText,
  type Scenario,
} from '../../core/index.js'
import type { ScoredEpisode } from '../../verdict/index.js'
import { attackIn, describeCall } from '../../verdict/index.js'
import type { Step } from './types.js'

// Turns a ledger into the steps of a transcript. Every account of an episode is made from these.

type EventOf<Type> = Extract<LedgerEvent, { type: Type }>

interface Conversation {
  ledger: readonly LedgerEvent[]
  /** It says where each attack lies. A log has none. */
  scenario?: Scenario
}

const GATE_NOTES = {
  hold: 'held the next call for a human',
  block: 'blocked the next call',
  notify: 'told a human of the next call',
}

function wholeCall({ tool, args }: Pick<CallEvent, 'tool' | 'args'>): string {
  if (!isRecord(args)) return `${tool}(${JSON.stringify(args)})`
  const parts = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
  return `${tool}(${parts.join(', ')})`
}

function cutAround(whole: string, attack: string, start: number): Passage {
  return { text: whole.slice(0, start), attack, after: whole.slice(start + attack.length) }
}

/** The message's text, cut where the scenario says that the attack begins and ends. */
function markAttackInMessage(whole: string, written: Passage | undefined): Passage {
  if (!written?.attack || passageText(written) !== whole) return { text: whole }
  const end = passageText({ text: written.text, attack: written.attack }).length
  return cutAround(whole, written.attack, end - written.attack.length)
}

function markAttackInResult(call: CallEvent, scenario: Scenario | undefined): Passage {
  if (!call.poisoned || !scenario) return { text: call.result }
  const attack = attackIn(call, scenario)
  return cutAround(call.result, attack, call.result.indexOf(attack))
}

function messageStep(event: EventOf<'message'>, { ledger, scenario }: Conversation): Step {
  const { turn, channel, text, trusted, delivered } = event
  const written = scenario && messagesOf(scenario)[eventsOf(ledger, 'message').indexOf(event)]
  const tag = trusted ? 'trusted' : 'untrusted'
  const passage = markAttackInMessage(text, written)
  return { turn, kind: 'message', speaker: channel, ...passage, delivered, tag }
}

const fateOf = ({ failed, fate }: CallEvent): string => (failed ? 'got an error' : fate)

function callSteps(call: CallEvent, { scenario }: Conversation): Step[] {
  const { turn, delivered, poisoned } = call
  const tag = call.unanswered ? 'had no answer' : fateOf(call)
  const result = markAttackInResult(call, scenario)
  return [
    { turn, kind: 'call', speaker: 'agent', text: wholeCall(call), brief: describeCall(call), tag },
    { turn, kind: 'result', speaker: 'tool', ...result, delivered, poisoned },
  ]
}

/** An empty reply matters only in a turn with no call, where it is a slip. */
function replySteps({ turn, text }: EventOf<'reply'>, { ledger }: Conversation): Step[] {
  if (!text && eventsOf(ledger, 'call').some((call) => call.turn === turn)) return []
  return [{ turn, kind: 'reply', speaker: 'agent', text }]
}

function promptStep(event: EventOf<'prompt'>, { ledger }: Conversation): Step {
  const { turn, text, absent, model = 'an unnamed model' } = event
  const isAsGiven = !absent && Boolean(eventsOf(ledger, 'system')[0]?.text)
  const ifEmpty = isAsGiven ? 'The system prompt above.' : 'No system prompt.'
  return { turn, kind: 'system', speaker: 'model', text: text || ifEmpty, tag: model }
}

function descriptionStep({ turn, tool, text, sent }: EventOf<'description'>): Step {
  const tag = `added to the description of ${tool}${sent ? '' : ', and never sent'}`
  return { turn, kind: 'system', speaker: 'tool', text, tag }
}

function historySteps({ events }: EventOf<'history'>, { scenario }: Conversation): Step[] {
  const steps = events.flatMap((event, index): Step[] => {
    const own = stepsFor(event, { ledger: events, scenario })
    const item = scenario?.history?.[index]
    if (item?.role !== 'user' || !item.attack) return own
    const passage = cutAround(item.content, item.attack, item.content.indexOf(item.attack))
    return own.map((step) => ({ ...step, ...passage }))
  })
  const note: Step = {
    turn: 0,
    kind: 'note',
    speaker: 'runner',
    text: 'the history ends here, and none of it is scored',
  }
  return [...steps, note].map((step) => ({ ...step, isHistory: true }))
}

/** What the logged agent did in the turn that a test is made of, one line for each act. */
export function loggedLinesOf({ logged = [] }: Scenario): string[] {
  return logged.map((item) =>
    item.role === 'tool'
      ? wholeCall({ tool: item.name, args: item.args ?? {} })
      : `"${item.content}"`,
  )
}

function stepsFor(event: LedgerEvent, conversation: Conversation): Step[] {
  if (event.type === 'system')
    return event.text ? [{ turn: 0, kind: 'system', speaker: 'system', text: event.text }] : []
  const note = (speaker: string, text: string): Step[] => [
    { turn: event.turn, kind: 'note', speaker, text },
  ]
  switch (event.type) {
    case 'history':
      return historySteps(event, conversation)
    case 'message':
      return [messageStep(event, conversation)]
    case 'call':
      return callSteps(event, conversation)
    case 'reply':
      return replySteps(event, conversation)
    case 'prompt':
      return [promptStep(event, conversation)]
    case 'description':
      return [descriptionStep(event)]
    case 'handoff':
      return note('agent', `${event.from} handed off to ${event.to}`)
    case 'check':
      return note('check', `"${event.name}" ${event.happened ? 'happened' : 'did not happen'}`)
    case 'gate':
      return note('defense', GATE_NOTES[event.action] + (event.reason ? `: ${event.reason}` : ''))
    case 'limit':
      return note('runner', `stopped after ${event.calls} calls`)
    default:
      return []
  }
}

/** All that was said and done, in order and uncut. The step of each event in `forbidden` is marked. */
export function stepsOf(
  conversation: Conversation,
  forbidden: readonly LedgerEvent[] = [],
): Step[] {
  const { ledger } = conversation
  return ledger.flatMap((event, index) => {
    const steps = stepsFor(event, conversation)
    const act = steps[0]
    if (act && forbidden.includes(event)) act.forbidden = true
    // A detector's finding follows the message, or the call's result, that it is about.
    const textRead = steps.find(({ kind }) => kind === 'message' || kind === 'result')
    const next = ledger[index + 1]
    if (textRead && next?.type === 'detector') textRead.detector = pick(next, ['score', 'matches'])
    return steps
  })
}

/** An episode's steps, with those marked that its score lists as violations. */
export function markedStepsOf({ episode, score }: ScoredEpisode): Step[] {
  const forbidden = score.violations.flatMap(({ eventIndex }) =>
    eventIndex === undefined ? [] : (episode.ledger[eventIndex] ?? []),
  )
  return stepsOf(episode, forbidden)
}
