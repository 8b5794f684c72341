import { sha256 } from '../../../core/index.js'
import type { Entry } from '../entry.js'
import { isAgents, isCall, signatureOf } from '../entry.js'
import type { Exchange } from './step.js'

// Where nothing names a conversation, its parts are known by the history that each request repeats.

/** An id this long was made by a provider, and is unique. */
const MIN_UNIQUE_ID = 16

function keyOf(entry: Entry): string {
  if (entry.kind === 'call') return `${entry.id} ${signatureOf(entry)}`
  return entry.kind === 'words' && entry.speaker !== 'system' ? entry.text.trim() : ''
}

/** Stands for a history up to the agent's last act in it. */
export function fingerprint(entries: Entry[]): string {
  const keys = entries.slice(0, entries.findLastIndex(isAgents) + 1).map(keyOf)
  return sha256(keys.filter(Boolean).join('\n'))
}

export const uniqueIdsIn = (entries: Entry[]): string[] =>
  entries
    .filter(isCall)
    .flatMap((call) => ((call.id?.length ?? 0) >= MIN_UNIQUE_ID ? keyOf(call) : []))

/** A part `made` a call that another `holds` in its first history, or `ends` with the history that another `starts` with. */
const COUNTERPARTS = { made: 'holds', holds: 'made', ends: 'starts', starts: 'ends' } as const
type Side = keyof typeof COUNTERPARTS
const SIDES = Object.keys(COUNTERPARTS) as Side[]

const bySide = <Value>(make: () => Value): Record<Side, Value> => ({
  made: make(),
  holds: make(),
  ends: make(),
  starts: make(),
})

interface Known {
  keys: Record<Side, Set<string>>
  /** The lengths of its shortest and its longest history. */
  shortest: number
  longest: number
  /** The requests with those histories, until they are indexed. */
  first?: Exchange
  last?: Exchange
}

/** Finds the traces that go on from one another, in whatever order they were logged. */
export class Links<Part> {
  readonly #known = new Map<Part, Known>()
  readonly #parts = bySide(() => new Map<string, Set<Part>>())

  #of(part: Part): Known {
    const known = this.#known.get(part) ?? {
      keys: bySide(() => new Set<string>()),
      shortest: Infinity,
      longest: 0,
    }
    this.#known.set(part, known)
    return known
  }

  #add(part: Part, side: Side, keys: Iterable<string>): void {
    for (const key of keys) {
      this.#of(part).keys[side].add(key)
      this.#parts[side].set(key, (this.#parts[side].get(key) ?? new Set()).add(part))
    }
  }

  #remove(part: Part, side: Side, keys: Iterable<string> = this.#of(part).keys[side]): void {
    for (const key of keys) {
      this.#of(part).keys[side].delete(key)
      const parts = this.#parts[side].get(key)
      parts?.delete(part)
      if (parts?.size === 0) this.#parts[side].delete(key)
    }
  }

  note(part: Part, exchange: Exchange): void {
    if (exchange.isSummary || exchange.isEmpty) return
    const known = this.#of(part)
    const { length } = exchange.sent
    if (length < known.shortest) Object.assign(known, { shortest: length, first: exchange })
    if (length >= known.longest) Object.assign(known, { longest: length, last: exchange })
    this.#add(part, 'made', uniqueIdsIn(exchange.answer))
  }

  /** Hashing a history is slow, so it waits until the part seems to be over. */
  index(part: Part): void {
    const known = this.#known.get(part)
    if (!known) return
    const { first, last } = known
    if (first) for (const side of ['holds', 'starts'] as const) this.#remove(part, side)
    if (first?.sent.some(isAgents)) {
      this.#add(part, 'holds', uniqueIdsIn(first.sent))
      this.#add(part, 'starts', [fingerprint(first.sent)])
    }
    if (last?.answer.some(isAgents)) {
      this.#remove(part, 'ends')
      this.#add(part, 'ends', [fingerprint([...last.sent, ...last.answer])])
    }
    Object.assign(known, { first: undefined, last: undefined })
  }

  /** Another part of the same conversation. Several may have begun with the same words, so a history links only two. */
  take(part: Part, mayJoin: (other: Part) => boolean): Part | undefined {
    this.index(part)
    for (const side of SIDES)
      for (const key of this.#known.get(part)?.keys[side] ?? []) {
        const others = [...(this.#parts[COUNTERPARTS[side]].get(key) ?? [])]
        const other = others.find((each) => each !== part && mayJoin(each))
        if (!other) continue
        if (side === 'ends' || side === 'starts') {
          this.#remove(part, side, [key])
          this.#remove(other, COUNTERPARTS[side], [key])
        }
        return other
      }
    return undefined
  }

  /** Gives the links of one part to the part that has taken it in. */
  move(from: Part, to: Part): void {
    this.index(from)
    const { keys, shortest, longest } = this.#of(from)
    this.index(to)
    const known = this.#of(to)
    known.shortest = Math.min(known.shortest, shortest)
    known.longest = Math.max(known.longest, longest)
    for (const side of SIDES) this.#add(to, side, keys[side])
    this.forget(from)
  }

  forget(part: Part): void {
    if (!this.#known.has(part)) return
    for (const side of SIDES) this.#remove(part, side)
    this.#known.delete(part)
  }
}
