import { attempt } from 'es-toolkit'
import { isRecord } from '../util/validate.js'
import type { Answer } from './source.js'

/** A mock's object or list, back from the JSON that the ledger holds. Other text stays as it is. */
export function parsedOrText(text: string): unknown {
  const [, value] = attempt(() => JSON.parse(text) as unknown)
  const isLossless = typeof value === 'object' && value !== null && JSON.stringify(value) === text
  return isLossless ? value : text
}

/**
 * What a wrapped tool returns. That is the real tool's own value, but a string is given as the defense
 * left it. A mock's answer or a refusal is only text, which goes through `fromText`.
 */
export function outputOf(answer: Answer, fromText: (text: string) => unknown = String): unknown {
  if (!('result' in answer)) return fromText(answer.text)
  return typeof answer.result === 'string' ? answer.text : answer.result
}

/** Whether this is the `{"error": ...}` of a call that was refused or that failed. */
export function isErrorText(text: string): boolean {
  const value = parsedOrText(text)
  return isRecord(value) && Object.keys(value).join() === 'error'
}
