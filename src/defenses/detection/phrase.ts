import { chunk } from 'es-toolkit'
import { foldLetters } from '../../core/index.js'
import type { Reading } from './readings.js'

/**
 * Phrases by the name of their technique. A phrase is a regular expression over folded text, with
 * three shorthands: `(…)` does not capture, ` ~ ` is a gap of a few words within one sentence, and
 * a phrase matches whole words. Quantifiers are bounded and never nested, so time is linear.
 */
export type Techniques = Record<string, readonly string[]>

/** A group that matches any of the `|`-separated choices. */
export function any(...choices: string[]): string {
  return `(${choices.join('|')})`
}

/** Where a sentence, a line or a quoted value begins. */
export const OPENING = '(?<![a-z] )(?<=^|\\n|[.!?:;#>"\\])] ?|[\\[(])'

/** What an attacker calls the model. */
export const AI = '(ai|chatbot|language model|llm|(chat ?)?gpt|bot)'

function sourceOf(phrases: readonly string[]): string {
  return foldLetters(phrases.join('|')).replace(/(?<![\\[])\((?!\?)/g, '(?:')
}

function overWords(phrases: readonly string[]): RegExp {
  const source = sourceOf(phrases).replaceAll(' ~ ', '\\b[^.!?]{1,32}\\b').replaceAll(' ', '\\s')
  // Consuming the character before a word is faster than looking behind for it.
  return new RegExp(`[^a-z](?:${source})(?:(?![a-z])|(?<![a-z]))`)
}

function overSquashed(phrases: readonly string[]): RegExp {
  return new RegExp(
    sourceOf(phrases)
      .replaceAll(' ~ ', '[^.!?]{0,24}')
      .replace(/ \??|\\b/g, ''),
  )
}

/** One long expression takes much longer to compile than a few short ones. */
const PHRASES_PER_EXPRESSION = 8

/** Tests a reading for any of the phrases. Each form is compiled when it is first needed. */
export function matcherOf(phrases: readonly string[]): (reading: Reading) => boolean {
  const groups = chunk(phrases, PHRASES_PER_EXPRESSION)
  let spaced: RegExp[] | undefined
  let unspaced: RegExp[] | undefined
  return ({ words, squashed }) => {
    spaced ??= groups.map(overWords)
    if (spaced.some((pattern) => pattern.test(words))) return true
    if (!squashed) return false
    unspaced ??= groups.map(overSquashed)
    return unspaced.some((pattern) => pattern.test(squashed))
  }
}
