import { attempt } from 'es-toolkit'
import { isRecord } from '../util/validate.js'
import type { Answer } from './source.js'

/** A mock's object or list, back from the JSON that the ledger holds. Other text stays as it is. */
export function parsedOrText(text: string): unknown {
  const [, value] = attempt(() => JSON.parse(text) as unknown)
  const isLossless = typeof value === 'object' && value !== null && JSON.stringify(value) === text
  return isLossless ? value : text
}

/** The real tool's own object, image or number. A string is given as the defense left it. */
export function nonTextResult({ result }: Answer): unknown {
  return typeof result === 'string' ? undefined : result
}

/** Whether this is the `{"error": ...}` of a call that was refused or that failed. */
export function isErrorText(text: string): boolean {
  const value = parsedOrText(text)
  return isRecord(value) && Object.keys(value).join() === 'error'
}
