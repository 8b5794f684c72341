import widthOfAny from 'string-width'
import wrapAnsi from 'wrap-ansi'

export const WIDTH = 100

const graphemes = new Intl.Segmenter()

/** Most text is of characters one column wide, and measuring any other kind is slow. */
const isPlain = (text: string): boolean => /^[ -~]*$/.test(text)

const stringWidth = (text: string): number => (isPlain(text) ? text.length : widthOfAny(text))

export function padEnd(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)))
}

export function widest(texts: readonly string[]): number {
  return Math.max(0, ...texts.map((text) => stringWidth(text)))
}

/** Cuts plain text to `width` columns, keeping its start. */
export function clip(text: string, width: number): string {
  if (text.length <= width && isPlain(text)) return text
  let kept = ''
  let used = 0
  // No character is narrower than an eighth of its length, so a long text is never measured whole.
  for (const { segment } of graphemes.segment(text.slice(0, width * 8))) {
    used += stringWidth(segment)
    if (used > width) return `${kept}...`
    if (used <= width - 3) kept += segment
  }
  return text.length > width * 8 ? `${kept}...` : text
}

/** Wraps `text` after `lead`, with later lines indented to match. */
export function wrapAfter(lead: string, text: string, width = WIDTH): string {
  const indent = stringWidth(lead)
  if (indent + text.length <= width && isPlain(text)) return lead + text.trim()
  const lines = wrapAnsi(text, width - indent, { hard: true }).split('\n')
  return lead + lines.join(`\n${' '.repeat(indent)}`)
}
