import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import { InputError, quote } from './errors.js'
import { lineAt } from './read-text.js'

/** Comments and trailing commas, which editors allow in JSON, read like a clean file. */
export function parseJson(text: string, place: string): unknown {
  const strict = tryParseJson(text)
  if (strict !== undefined) return strict
  const errors: ParseError[] = []
  const lenient: unknown = parse(text, errors, { allowTrailingComma: true })
  const [first] = errors
  if (!first) return lenient
  const line = text.includes('\n') ? `, line ${lineAt(text, first.offset)}` : ''
  const cause = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  const near = text.slice(first.offset, first.offset + 20)
  throw new InputError(
    `${place}${line}: is not valid JSON (${cause} at ${near ? quote(near) : 'the end'})`,
  )
}

export interface Located {
  value: unknown
  /** Where a person would look for it: `night.jsonl, line 14`. */
  place: string
}

export function parseJsonLines(text: string, file: string): Located[] {
  return text.split('\n').flatMap((line, index) => {
    const place = `${file}, line ${index + 1}`
    return line.trim() === '' ? [] : [{ value: parseJson(line, place), place }]
  })
}

/** Undefined when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
