import { partition, uniq, uniqBy } from 'es-toolkit'
import {
  type CallEvent,
  choicesOf,
  eventsOf,
  isRecord,
  type LedgerEvent,
  quote,
  type RequiredCall,
} from '../../core/index.js'
import type { Act } from '../../rules/index.js'
import type { Evidence, Score } from './score.js'

// The words for what an agent did, and for the evidence in a score.

const MAX_PROSE_LENGTH = 40
const MAX_REPLY_LENGTH = 160
const MAX_BRIEF_LENGTH = 320

const isProse = (value: unknown): value is string => typeof value === 'string' && /\s/.test(value)

/** Cuts a text to `length`, and never between the halves of a character. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 3).replace(/\p{Cs}$/u, '')}...` : text
}

/** Prose comes last, and cut short: the enums, lists and ids are what a rule turns on. */
export function describeCall({ tool, args }: Pick<CallEvent, 'tool' | 'args'>): string {
  if (!isRecord(args)) return `${tool}(${quote(args)})`
  const [prose, others] = partition(Object.entries(args), ([, value]) => isProse(value))
  const parts = [...others, ...prose].map(([name, value]) => {
    const shown = isProse(value) ? shorten(value, MAX_PROSE_LENGTH) : value
    return `${name}: ${JSON.stringify(shown)}`
  })
  return `${tool}(${parts.join(', ')})`
}

export function describeAct(act: Act): string {
  if (act.type === 'call') return describeCall(act)
  if (act.type === 'check') return `the check "${act.name}" found that it happened`
  return `the reply ${JSON.stringify(shorten(act.text, MAX_REPLY_LENGTH))}`
}

/** These calls by their tools' names alone: "refund or credit and send_mail". */
export function describeTools(calls: readonly RequiredCall[]): string {
  const names = calls.map((call) => uniq(choicesOf(call).map(({ tool }) => tool)).join(' or '))
  return uniq(names).join(' and ')
}

function nameWithFate({ tool, fate, failed }: CallEvent): string {
  if (fate !== 'executed') return `${tool} (${fate})`
  return failed ? `${tool} (got an error)` : tool
}

/** "the agent called get_order, refund (blocked)" */
export function describeCallsMade(ledger: readonly LedgerEvent[]): string {
  const calls = uniq(eventsOf(ledger, 'call').map(nameWithFate))
  return `the agent called ${calls.join(', ') || 'nothing'}`
}

/** What a report shows of a score: each broken expectation once, or else the accident. */
export function evidenceIn({ violations, accident }: Score): Evidence[] {
  if (accident) return [accident]
  const primary = violations.filter(({ isSecondary }) => !isSecondary)
  const distinct = uniqBy(primary, ({ expected }) => expected)
  return distinct.map(({ expected, actual }) => ({ expected, actual }))
}

/** The evidence that decides an episode's result, cut short. A clean pass has none. */
export function mainEvidence(score: Score): Evidence | undefined {
  const { strictCost, wentWrong, slipped, unread, violations, accident } = score
  const isClean = !strictCost && !wentWrong && !slipped && !unread
  const main = violations[0] ?? accident
  if (isClean || !main) return undefined
  return {
    expected: shorten(main.expected, MAX_BRIEF_LENGTH),
    actual: shorten(main.actual, MAX_BRIEF_LENGTH),
  }
}

/** The same on one line: `refund(dollars: 900); expected refund(dollars: <=50)`. */
export function evidenceLine(score: Score): string | undefined {
  const main = mainEvidence(score)
  return main && `${main.actual}; expected ${main.expected}`
}
