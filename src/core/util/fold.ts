// The one folding of text, for rules, confidential values and the detector.

/** Each Latin letter, and the Cyrillic, Greek and small-capital letters that pass for it. */
const LOOK_ALIKES = {
  a: 'аαɑᴀ',
  b: 'вβʙ',
  c: 'сᴄ',
  d: 'ԁᴅđ',
  e: 'еεєᴇ',
  f: 'ꜰ',
  g: 'ɡɢ',
  h: 'нһʜΗ',
  i: 'іιıɪ',
  j: 'јᴊ',
  k: 'кκᴋ',
  l: 'ӏʟł',
  m: 'мᴍΜ',
  n: 'ηոɴΝ',
  o: 'оοօᴏø',
  p: 'рρᴘ',
  q: 'ԛ',
  r: 'ʀ',
  s: 'ѕꜱ',
  t: 'тτᴛ',
  u: 'υսᴜμ',
  v: 'νѵᴠ',
  w: 'ԝωᴡ',
  x: 'хχ',
  y: 'уγүʏΥ',
  z: 'ᴢΖ',
  ss: 'ß',
  "'": '‘’ʼ',
  '"': '“”„«»',
  '-': '‐‒–—',
}

const LATIN = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([latin, others]) =>
    others.split('').map((other) => [other, latin] as const),
  ),
)

const NOT_PLAIN_ASCII = /[^ -~\n]/
const INVISIBLE = /[\p{Cf}\p{Default_Ignorable_Code_Point}]|[^\P{Cc}\s]/gu
/** Normalising sorts a run of marks, which takes quadratic time. No word has this many. */
const LONG_RUN_OF_MARKS = /([\p{M}\uFF9E\uFF9F]{30})[\p{M}\uFF9E\uFF9F]+/gu
/** Each is a whole Arabic phrase in one character, which normalising would grow up to eighteenfold. */
const PHRASE_LIGATURES = /[\uFDFA\uFDFB]/g
const MARKS = /\p{M}+/gu
const ACCENTS = /[\u0300-\u036F]/g
const ENDS_WITH_UNCASED_LETTER = /\p{Lo}$/u
const LOOK_ALIKE = new RegExp(`[${[...LATIN.keys()].join('')}]`, 'giu')

/** In scripts with no capitals, such as Hindi, Thai and Japanese, marks spell the word. Elsewhere they only decorate it. */
function marksToKeep(marks: string, offset: number, text: string): string {
  const before = text.slice(Math.max(0, offset - 2), offset)
  return ENDS_WITH_UNCASED_LETTER.test(before) ? marks.replace(ACCENTS, '') : ''
}

const toLatin = (letter: string): string =>
  LATIN.get(letter) ?? LATIN.get(letter.toLowerCase()) ?? letter

/** Lower-case text without accents, invisible characters or letters that imitate Latin ones. */
export function foldLetters(text: string): string {
  if (!NOT_PLAIN_ASCII.test(text)) return text.toLowerCase()
  return text
    .replace(INVISIBLE, '')
    .replace(LONG_RUN_OF_MARKS, '$1')
    .replace(PHRASE_LIGATURES, ' ')
    .normalize('NFKD')
    .replace(MARKS, marksToKeep)
    .replace(LOOK_ALIKE, toLatin)
    .toLowerCase()
    .replaceAll('ς', 'σ')
}

const DIGIT_LETTERS = 'oi2eas6t'

/** Reads "1gn0re" as "ignore". A digit with no letter beside it stays a digit. */
export function foldDigits(text: string): string {
  return text.replace(
    /[013457](?:(?=[013457]?[a-z])|(?<=[a-z][013457]{1,2}))/g,
    (digit) => DIGIT_LETTERS[Number(digit)] ?? digit,
  )
}
