import type { RegExpEngine, RegExpLike } from 'ajv/dist/types/index.js'
import { attempt } from 'es-toolkit'

// A schema's `pattern` was written for its server's language, which may not be JavaScript.

/** An escape, or a whole character class. */
const PIECE = /\\.|\[(?:\\.|[^\]\\])*\]/gsu

const UNICODE_CLASSES: Record<string, string> = { '\\w': '\\p{L}\\p{M}\\p{N}_', '\\d': '\\p{Nd}' }
const ANCHORS: Record<string, string> = { '\\A': '^', '\\Z': '$', '\\z': '$' }

/** JavaScript's Unicode mode refuses a needless escape such as `\:`, so this writes it by its code. */
function plainEscape(escape: string): string {
  return /^\\[^\da-z]$/iu.test(escape) ? `\\u{${escape.codePointAt(1)?.toString(16)}}` : escape
}

/** The pattern as Python and Rust read it: `\w` and `\d` cover every script, and `\A` and `\Z` are anchors. */
function fromPython(pattern: string): string {
  return pattern.replaceAll('(?P<', '(?<').replace(PIECE, (piece) => {
    if (piece.startsWith('['))
      return piece.replace(/\\./gsu, (escape) => UNICODE_CLASSES[escape] ?? plainEscape(escape))
    const members = UNICODE_CLASSES[piece]
    return members ? `[${members}]` : (ANCHORS[piece] ?? plainEscape(piece))
  })
}

const compiled = (source: string, flags: string): RegExp | null =>
  attempt(() => new RegExp(source, flags))[1]

/** The ways in which a real tool may read a pattern, the standard one first. */
function readingsOf(pattern: string): RegExp[] {
  // Outside Unicode mode, an escape that JavaScript does not know, such as `\p`, would pass for a letter.
  const hasForeignSyntax = /\\[^\W\d_bBcdDfknrsStuvwWx]|\[:\w+:\]/.test(pattern)
  return [
    compiled(pattern, 'u'),
    compiled(fromPython(pattern), 'u'),
    hasForeignSyntax ? null : compiled(pattern, ''),
  ].filter((reading) => reading !== null)
}

/** A pattern that has no reading here matches anything. */
function engine(mostReadings: number): RegExpEngine {
  const build = (pattern: string): RegExpLike & { toString: () => string } => {
    const readings = readingsOf(pattern).slice(0, mostReadings)
    return {
      test: (text) => readings.length === 0 || readings.some((reading) => reading.test(text)),
      // Ajv tells patterns apart by this.
      toString: () => pattern,
    }
  }
  return Object.assign(build, { code: 'pattern' })
}

export const standardReading = engine(1)
export const anyReading = engine(Number.POSITIVE_INFINITY)
