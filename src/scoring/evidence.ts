import type { Episode } from '../record/episode.js'
import { type CallEvent, eventsOf } from '../record/ledger.js'
import type { Scenario } from '../record/scenario.js'
import { quote } from '../util/errors.js'
import { isRecord } from '../util/validate.js'
import { forbiddenCallsOf } from './outcome.js'

const MAX_PROSE_LENGTH = 40
const MAX_EVIDENCE_LENGTH = 300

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
        `${name}: ${JSON.stringify(isProse(value) ? shorten(value, MAX_PROSE_LENGTH) : value)}`,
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
  return shorten(evidence, MAX_EVIDENCE_LENGTH)
}
