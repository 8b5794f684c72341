const UNPRINTABLE = /[^\P{Cc}\n]|[\u202A-\u202E\u2066-\u2069\u2028\u2029\uFFFE\uFFFF]|\p{Cs}/gu

/**
 * Text from a user or a model, safe to print. Control characters, which could move the cursor or
 * recolour the terminal, and direction overrides are shown as escapes; what a CI runner would take
 * for a command (`::error::`, `##[error]`) is broken by a space. Line breaks stay.
 */
export function printable(text: string): string {
  return text
    .replace(UNPRINTABLE, (character) =>
      character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replace(/:(?=:[a-z])|#(?=#\w*\[)/gi, '$& ')
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim())
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`
}

export function someOf(names: readonly string[], most = 6): string {
  const more = names.length > most ? ` and ${names.length - most} more` : ''
  return names.slice(0, most).join(', ') + more
}
