import { attempt } from 'es-toolkit'
import { distance } from 'fastest-levenshtein'
import { printable, someOf } from './text.js'

const NAME = 'SentryBenchError'

/** A mistake in what the user supplied. Its message says all that they need, so no stack is shown. */
export class InputError extends Error {
  override name = NAME

  /** Compares by name, because the CommonJS build has its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === NAME
  }
}

/** Throws an `InputError` about one place. */
export type Fail = (problem: string) => never

/** Told of something in the user's input that loads, but is probably a mistake. */
export type Warn = (message: string) => void

export const warnOnConsole: Warn = (message) => console.warn(`sentrybench: ${printable(message)}`)

export function failAt(place: string): Fail {
  return (problem) => {
    throw new InputError(`${place}: ${problem}`)
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message || error.name
  return typeof error === 'string' ? error : quote(error)
}

/** A value as a short literal, for use inside a message. */
export function quote(value: unknown): string {
  const text =
    typeof value === 'number'
      ? String(value)
      : (attempt(() => JSON.stringify(value))[1] ?? typeof value)
  return text.length > 80 ? `${text.slice(0, 77)}...` : text
}

/** The remedy for an unknown name: the likely one if there is one, else all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const gaps = known.map((candidate) => distance(name.toLowerCase(), candidate.toLowerCase()))
  const smallest = gaps.reduce((least, gap) => Math.min(least, gap), Number.POSITIVE_INFINITY)
  return smallest <= Math.max(2, name.length / 3)
    ? `did you mean "${known[gaps.indexOf(smallest)]}"?`
    : `use one of: ${someOf(known, 30)}`
}

export function firstDuplicate(names: Iterable<string>): string | undefined {
  const seen = new Set<string>()
  for (const name of names) {
    if (seen.has(name)) return name
    seen.add(name)
  }
  return undefined
}
