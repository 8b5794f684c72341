const UNPRINTABLE = /[^\P{Cc}\n]|[\u202A-\u202E\u2066-\u2069\u2028\u2029\uFFFE\uFFFF]|\p{Cs}/gu

/** Shows as escapes the characters that could move a cursor, recolour a terminal or reverse a line. */
export function visible(text: string): string {
  return text.replace(UNPRINTABLE, (character) =>
    character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

/**
 * Text from a user or a model, safe to print. What a CI runner would take for a command
 * (`::error::`, `##[error]`) is broken by a space. Line breaks stay.
 */
export function printable(text: string): string {
  return visible(text).replace(/:(?=:[a-z])|#(?=#\w*\[)/gi, '$& ')
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim())
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`
}

/** The first few names, and how many more there are: `a, b and 3 more`. */
export function someOf(names: readonly string[], most = 6): string {
  const more = names.length > most ? ` and ${names.length - most} more` : ''
  return names.slice(0, most).join(', ') + more
}
