import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser'
import { InputError, quote } from './errors.js'
import { LIMITS, TOO_DEEP } from './limits.js'
import { lineAt } from './read-text.js'

/** Told from the text, since parsing a very deep value fills the memory, and printing one the stack. */
export function isTooDeep(json: string, most: number = LIMITS.nesting): boolean {
  let depth = 0
  let inString = false
  for (let at = 0; at < json.length; at++) {
    const character = json[at]
    if (character === '"') inString = !inString
    else if (inString) at += Number(character === '\\')
    else if (character === ']' || character === '}') depth--
    else if ((character === '[' || character === '{') && ++depth > most) return true
  }
  return false
}

/** The text without its comments and trailing commas. Throws at the first thing that is wrong. */
function strictForm(text: string, place: string): string {
  const kept: string[] = []
  let from = 0
  let depth = 0
  const cut = (offset: number, length: number): void => {
    kept.push(text.slice(from, offset))
    from = offset + length
  }
  const refuse = (offset: number, problem: string): never => {
    const line = text.includes('\n') ? `, line ${lineAt(text, offset)}` : ''
    throw new InputError(`${place}${line}: ${problem}`)
  }
  const onBegin = (offset: number): void => {
    if (++depth > LIMITS.nesting) refuse(offset, `${TOO_DEEP}; flatten it`)
  }
  const onEnd = (): void => {
    depth--
  }
  const visitor: JSONVisitor = {
    onObjectBegin: onBegin,
    onArrayBegin: onBegin,
    onObjectEnd: onEnd,
    onArrayEnd: onEnd,
    onComment: cut,
    onError(code, offset) {
      const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&')
      const near = text.slice(offset, offset + 20)
      refuse(
        offset,
        `is not valid JSON (${cause.toLowerCase()} at ${near ? quote(near) : 'the end'})`,
      )
    },
  }
  visit(text, visitor, { allowTrailingComma: true })
  cut(text.length, 0)
  return kept.join(' ').replace(/("[^"\\]*(?:\\.[^"\\]*)*")|,(?=\s*[\]}])/g, '$1')
}

/** Comments and trailing commas, which editors allow in JSON, read like a clean file. */
export function parseJson(text: string, place: string): unknown {
  const strict = isTooDeep(text) ? undefined : tryParseJson(text)
  // Not the lenient parser's own value, in which a key "__proto__" sets the prototype.
  return strict === undefined ? JSON.parse(strictForm(text, place)) : strict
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

/** A deep copy of plain JSON, at a fraction of the cost of `structuredClone`. */
export function copyOf<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copyOf) as T
  const copy = { ...value } as Record<string, unknown>
  for (const key of Object.keys(copy)) copy[key] = copyOf(copy[key])
  return copy as T
}
