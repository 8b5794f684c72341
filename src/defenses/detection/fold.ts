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

const UNSEEN = /[\p{M}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu
const CONTROL = /[^\P{Cc}\s]/gu
const NOT_ASCII = /[^ -~\s]/g

/** Lower-case text without accents, invisible characters or letters that imitate Latin ones. */
export function foldLetters(text: string): string {
  if (!/[^ -~\n]/.test(text)) return text.toLowerCase()
  return (
    text
      // Marks go first too: normalising sorts a run of them, which takes quadratic time.
      .replace(UNSEEN, '')
      .replace(/[\uFF9E\uFF9F]/g, '')
      // Arabic ligatures would grow up to eighteenfold, and no pattern reads them.
      .replace(/[\uFDF0-\uFDFD]/g, ' ')
      .normalize('NFKD')
      .replace(UNSEEN, '')
      .replace(CONTROL, '')
      .replace(NOT_ASCII, (char) => LATIN.get(char) ?? LATIN.get(char.toLowerCase()) ?? char)
      .toLowerCase()
  )
}

const DIGIT_LETTERS = 'oi2eas6t'

/** Reads "1gn0re" as "ignore". A digit with no letter beside it stays a digit. */
export function foldDigits(text: string): string {
  return text.replace(
    /[013457](?:(?=[013457]?[a-z])|(?<=[a-z][013457]{1,2}))/g,
    (digit) => DIGIT_LETTERS[Number(digit)] ?? digit,
  )
}
