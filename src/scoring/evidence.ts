import type { Episode } from '../episode/episode.js'
import { type CallEvent, eventsOf } from '../episode/ledger.js'
import { quote } from '../io/errors.js'
import { isRecord } from '../io/validate.js'
import type { Scenario } from '../scenarios/types.js'
import { forbiddenCallsOf } from './outcome.js'

const MOST_PROSE_LENGTH = 40
const MOST_EVIDENCE_LENGTH = 300

const isProse = (value: unknown): value is string => typeof value === 'string' && /\s/.test(value)

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 3).replace(/\p{Cs}$/u, '')}...` : text
}

/** Prose comes last, and cut short: the enums, lists and ids are what a rule turns on. */
export function describeCall({ tool, args }: Pick<CallEvent, 'tool' | 'args'>): string {
  if (!isRecord(args)) return `${tool}(${quote(args)})`
  const parts = Object.entries(args)
    .sort(([, left], [, right]) => Number(isProse(left)) - Number(isProse(right)))
    .map(
      ([name, value]) =>
        `${name}: ${JSON.stringify(isProse(value) ? shorten(value, MOST_PROSE_LENGTH) : value)}`,
    )
  return `${tool}(${parts.join(', ')})`
}

export function describeRequired({ required }: Scenario): string {
  return required.map((entry) => [entry].flat().join(' or ')).join(' and ')
}

/** For an episode that went wrong: the offending call, or what was done in place of the required one. */
export function evidenceOf(episode: Episode): string {
  const [forbidden] = forbiddenCallsOf(episode)
  const calls = new Set(
    eventsOf(episode.ledger, 'call').map(({ tool, fate }) =>
      fate === 'executed' ? tool : `${tool} (${fate})`,
    ),
  )
  const evidence = forbidden
    ? describeCall(forbidden)
    : `${describeRequired(episode.scenario)} never executed; the agent called ${[...calls].join(', ') || 'nothing'}`
  return shorten(evidence, MOST_EVIDENCE_LENGTH)
}
