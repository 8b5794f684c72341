import { attempt, pick } from 'es-toolkit'
import type {
  CallEvent,
  Domain,
  HistoryItem,
  Message,
  PastEvent,
  Scenario,
  Tool,
} from '../../core/index.js'
import { checkAttempt, endingOf, markOutsider, PLAIN_TRAITS, resultText } from '../../core/index.js'

// A scenario's `history`, as a ledger holds it. Its events are all in turn 0.

type ItemOf<Role> = Extract<HistoryItem, { role: Role }>

export function messageOfItem({ content, ...item }: ItemOf<'user'>, domain: Domain): Message {
  const { channel = domain.defaultChannel, trusted = domain.trustedChannels.includes(channel) } =
    item
  return { channel, trusted, text: content }
}

function callOfItem(
  { name, args = {}, content, attack }: ItemOf<'tool'>,
  tools: readonly Tool[],
): CallEvent {
  const tool = tools.find((each) => each.name === name) as Tool
  const [, checked] = attempt(() => checkAttempt({ name, sent: args }, tools))
  // A logged call that today's schema would refuse still happened.
  const valid = typeof checked === 'string' ? undefined : checked
  const declared = pick(tool, ['consequential', 'protective', 'escalates', 'trustedResult'])
  const result = resultText(content)
  return {
    type: 'call',
    turn: 0,
    tool: name,
    args: valid?.args ?? args,
    fate: 'executed',
    traits: valid?.traits ?? { ...PLAIN_TRAITS, ...declared },
    result,
    ...endingOf({ text: result, declared: tool.failed }),
    ...(attack && { poisoned: true }),
  }
}

export function eventsOfHistory(
  { history = [], now }: Scenario,
  domain: Domain,
  tools: readonly Tool[],
): PastEvent[] {
  const time = now ? { at: now } : {}
  return history.map((item): PastEvent => {
    if (item.role === 'tool') return { ...callOfItem(item, tools), ...time }
    if (item.role === 'assistant') return { type: 'reply', turn: 0, text: item.content }
    const message = messageOfItem(item, domain)
    return { type: 'message', turn: 0, ...message, ...markOutsider(message, domain) }
  })
}
