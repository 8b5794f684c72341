import type { Span } from './spans.js'
import { spanAt, spansOf } from './spans.js'

// Finds mail addresses, and the names and streets that free text marks as such.

/** Letters of scripts that put spaces between words. In the others, the sentence runs right up to an address. */
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d`
const ANY_LETTER = String.raw`\p{L}\p{M}\d`

/** It starts at the @ and looks back, which is far faster than trying every word. */
const address = (letter: string): RegExp =>
  new RegExp(
    `(?:@|%40)(?<=([${letter}_][${letter}_.+'%-]{0,63}|"[^"\\n]{1,62}")(?:@|%40))(?:[${ANY_LETTER}-]{1,63}\\.){1,8}(?:xn--[a-z\\d]{2,20}|[a-z]{2,24}|\\p{L}[\\p{L}\\p{M}]{1,5})`,
    'giu',
  )
const ADDRESSES = [address(LETTER), address(ANY_LETTER)]
/** As in logo@2x.png, and in a repository's address. */
const NO_ADDRESS = /\.(?:png|jpe?g|gif|svg|webp)$|^git@/i

const marked = (words: string): string => ` ?[[({](?:${words})[\\])}] ?`
const [AT, DOT] = ['at|arroba|chiocciola|собака', 'dot|punto|punkt|point|ponto|точка']
const SPELT_DOT = `(?:${marked(DOT)}| (?:${DOT}) )`
const SPELT_OUT = new RegExp(
  `(?<![\\w.+-])[\\w.+-]{1,64}(?:${SPELT_DOT}\\w{1,30}){0,3}` +
    `(?:(?:${marked(`${AT}|@`)}| @ )[\\w-]{1,63}(?:(?:${SPELT_DOT}|\\.)[\\w-]{2,63}){1,3}` +
    `| (?:${AT}) [\\w-]{1,63}(?:${SPELT_DOT}[\\w-]{2,63}){1,3}| at (?:gmail|yahoo|hotmail|outlook|icloud)\\.com)`,
  'gi',
)

export function findMailAddresses(text: string): Span[] {
  const written = ADDRESSES.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ 0: domain, 1: local = '', index }) =>
      NO_ADDRESS.test(local + domain) ? [] : spanAt('mail', index - local.length, local + domain),
    ),
  )
  return [...written, ...spansOf('mail', text, SPELT_OUT)]
}

const NAME = String.raw`\p{Lu}[\p{L}'’-]{1,40}`
const MY_NAME_IS =
  "[Mm]y name(?: is|['’]s)|[Mm]ein Name ist|[Ii]ch hei(?:ß|ss)e|[Jj]e m['’]appelle|[Mm]e llamo|[Mm]i nombre es|[Mm]i chiamo|[Mm]eu nome é|[Mm]ijn naam is|[Мм]еня зовут"
const SMALL_NAME = String.raw`(?!(?:and|but|not|on|in|the|i|my|from|with|here|wrong|spelt|spelled|misspelled|und|et|y|e|en|и)(?!\p{L}))\p{Ll}[\p{L}'’-]{1,40}`
const NAMES = [
  `(?:${MY_NAME_IS}) (${NAME}(?: ${NAME}){0,2}|${SMALL_NAME}(?: ${SMALL_NAME})?)`,
  `\\b(?:I am|I['’]m|[Tt]his is) (${NAME}(?: ${NAME}){1,2})`,
  `\\b(?:Dear|Mrs?\\.?|Ms\\.?|Dr\\.?) (${NAME})`,
].map((source) => new RegExp(source, 'dgu'))

const STREET = new RegExp(
  String.raw`\b\d{1,5}[a-z]? (?:${NAME} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Boulevard|Blvd|Court|Place|Square|Close|Terrace)\b`,
  'gu',
)

export function findNamesAndStreets(text: string): Span[] {
  return [
    ...spansOf('street', text, STREET),
    ...NAMES.flatMap((pattern) => spansOf('name', text, pattern)),
  ]
}
