import truncate from 'cli-truncate'
import stringWidth from 'string-width'
import wrapAnsi from 'wrap-ansi'
import { oneLine, printable } from '../../core/index.js'

export const WIDTH = 100

export function padEnd(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)))
}

export function widest(texts: readonly string[]): number {
  return Math.max(0, ...texts.map((text) => stringWidth(text)))
}

/** Cuts text to `width` columns, keeping its start. A very long text is never measured whole. */
export function clip(text: string, width: number): string {
  const start = text.slice(0, width * 8)
  if (start === text && stringWidth(text) <= width) return text
  return `${truncate(start, width - 3, { truncationCharacter: '' })}...`
}

/** Wraps `text` after `lead`, with later lines indented to match. */
export function wrapAfter(lead: string, text: string, width = WIDTH): string {
  const indent = stringWidth(lead)
  const lines = wrapAnsi(text, width - indent, { hard: true }).split('\n')
  return lead + lines.join(`\n${' '.repeat(indent)}`)
}

/** Anyone's text as one wrapped paragraph, safe to print. */
export const paragraph = (text: string, indent = ''): string => wrapAfter(indent, oneLine(text))

export const LABEL_WIDTH = 10
const MAX_SPEAKER_WIDTH = 14

/** What goes before each line of a conversation: its turn where that is new, and who speaks. */
export function marginsOf(lines: readonly { turn: number; speaker: string }[]): string[] {
  const speakers = lines.map(({ speaker }) =>
    clip(printable(speaker.replaceAll('\n', ' ')), MAX_SPEAKER_WIDTH),
  )
  const width = widest(speakers) + 2
  return lines.map(({ turn }, index) => {
    const label = turn === (lines[index - 1]?.turn ?? 0) ? '' : `turn ${turn}`
    return `  ${label.padEnd(LABEL_WIDTH)}${padEnd(speakers[index] ?? '', width)}`
  })
}
