import { InputError, messageOf } from './errors.js'
import { lineAt } from './read-text.js'

export function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ')
    const position = /at position (\d+)/.exec(cause)?.[1]
    const line = position && text.includes('\n') ? `, line ${lineAt(text, Number(position))}` : ''
    throw new InputError(`${place}${line}: is not valid JSON (${cause})`)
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

/** Undefined when the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
