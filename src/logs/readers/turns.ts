import type { Entry } from './entry.js'
import { isCall, problem, signatureOf } from './entry.js'

// Lines that name the same conversation may each hold one turn, the history so far, or its latest part.

const DIVERGES =
  'two of its lines start with the same calls and then differ; log each turn once, or the whole history on each line'

/** Undefined for what may change from line to line, such as the system prompt. */
function keyOf(entry: Entry): string | undefined {
  if (entry.kind === 'call') return `call ${entry.id} ${signatureOf(entry)}`
  if (entry.kind === 'result') return `result ${entry.id}`
  const isSaid = entry.kind === 'words' && entry.speaker !== 'system'
  return isSaid ? `${entry.speaker} ${entry.text}` : undefined
}

const keysOf = (entries: Entry[]): string[] => entries.flatMap((entry) => keyOf(entry) ?? [])

function keysAtEnd(entries: Entry[], count: number): string[] {
  const keys: string[] = []
  for (let at = entries.length - 1; at >= 0 && keys.length < count; at--)
    keys.push(...keysOf([entries[at] as Entry]))
  return keys.toReversed()
}

function sharedLength(known: string[], from: number, keys: string[]): number {
  let length = 0
  while (length < keys.length && known[from + length] === keys[length]) length++
  return length
}

/** How many of the line's first keys are the last that are known. */
function overlapOf(known: string[], keys: string[]): number {
  for (let from = 0; from < known.length; from++)
    if (from + sharedLength(known, from, keys) === known.length) return known.length - from
  return 0
}

function withoutFirst(count: number, line: Entry[]): Entry[] {
  const repeated = new Set(line.filter(keyOf).slice(0, count))
  return line.filter((entry) => !repeated.has(entry))
}

/** What a line adds to its conversation. */
export function newIn(line: Entry[], earlier: Entry[]): Entry[] {
  if (earlier.length === 0) return line
  const keys = keysOf(line)
  const overlap = overlapOf(keysAtEnd(earlier, keys.length), keys)
  const shared = sharedLength(keysOf(earlier.slice(0, 2 * line.length)), 0, keys)
  const isWholeRepeat = Math.max(overlap, shared) === keys.length
  // With no ids, a turn that was taken twice cannot be told from one that was logged twice.
  if (isWholeRepeat && line.some((entry) => isCall(entry) && !entry.id)) return line
  if (isWholeRepeat) return withoutFirst(keys.length, line)
  if (overlap > 0) return withoutFirst(overlap, line)
  const sharesCall = line.filter(keyOf).slice(0, shared).some(isCall)
  return sharesCall ? [problem(DIVERGES), ...withoutFirst(shared, line)] : line
}
