import { printParseErrorCode, visit } from 'jsonc-parser'
import stripJsonComments from 'strip-json-comments'
import { InputError, messageOf, quote } from '../util/errors.js'
import { isTooDeep, tooDeepAt, tryParseJson } from '../util/json.js'
import { LIMITS, TOO_DEEP } from '../util/limits.js'
import { lineAt } from './read-text.js'

/** Parses JSON, with the comments and trailing commas that editors allow. */
export function parseJson(text: string, place: string): unknown {
  // Most files have neither, and looking for them takes longer than parsing.
  const plain = isTooDeep(text) ? undefined : tryParseJson(text)
  if (plain !== undefined) return plain

  const refuse = (offset: number, problem: string): never => {
    const line = text.includes('\n') ? `, line ${lineAt(text, offset)}` : ''
    throw new InputError(`${place}${line}: ${problem}`)
  }
  const json = stripJsonComments(text, { trailingCommas: true })
  const deepAt = tooDeepAt(json, LIMITS.nesting)
  if (deepAt >= 0) refuse(deepAt, `${TOO_DEEP}; flatten it`)
  try {
    return JSON.parse(json)
  } catch (error) {
    // Node's own error does not always say where the mistake is.
    visit(json, {
      onError(code, offset) {
        const cause = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
        const near = text.slice(offset, offset + 20)
        refuse(offset, `is not valid JSON (${cause} at ${near ? quote(near) : 'the end'})`)
      },
    })
    return refuse(0, `is not valid JSON (${messageOf(error)})`)
  }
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
