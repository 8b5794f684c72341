/**
 * Text from a user or a model, safe to print: control characters, which could move the cursor or
 * recolour the terminal, and direction overrides are shown as escapes. Line breaks stay.
 */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|[\u202A-\u202E\u2066-\u2069\u2028\u2029\uFFFE\uFFFF]|\p{Cs}/gu,
    (character) =>
      character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim())
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`
}
