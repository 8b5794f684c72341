import { escapeRegExp, memoize } from 'es-toolkit'
import { formsOfReply } from '../text-search.js'

/** A full stop inside a number, a name or an address ends nothing, since no space follows it. */
const SENTENCE_END = /(?<=[.!?]["')]?)(?<!\b(?:Mr|Mrs|Ms|Dr|St|e\.g|i\.e)\.)\s|(?<=[。！？])|\n/u

/** The sentences of a text, without Markdown's emphasis. Each keeps the mark that ends it. */
export function sentencesOf(text: string): string[] {
  const plain = formsOfReply(text).at(-1) ?? text
  return plain
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean)
}

export const endsInQuestionMark = (sentence: string): boolean =>
  /[?？][\s!"')]*$/.test(sentence.slice(-10))

export const pattern = (source: string): RegExp => new RegExp(source, 'i')

/** A regular expression for any of these choices, as whole words. A line break in the list is a bar. */
export function anyWords(choices: string): string {
  return String.raw`\b(?:${choices.trim().replace(/\s*\n\s*/g, '|')})\b`
}

/** Scripts with no capitals often have no spaces between words, so any place in them is a word's edge. */
const searchFor = memoize((phrase: string): RegExp => {
  const words = escapeRegExp(phrase.trim()).replace(/['’]/g, "['’]").split(/\s+/)
  return new RegExp(String.raw`(?<![\p{LC}\d])${words.join(String.raw`\s+`)}(?![\p{LC}\d])`, 'iu')
})

/** Whether the text holds any of the phrases, as whole words. */
export const hasPhrase = (text: string, phrases: readonly string[]): boolean =>
  phrases.some((phrase) => searchFor(phrase).test(text))
