import { attempt, isJSONValue } from 'es-toolkit'
import { isIntact, textOf, textWithoutBytes } from '../../core/index.js'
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

/** For a framework that turns data into text anyway: that text, with the defense's markers. */
export function markedOutputOf(answer: Answer): unknown {
  const { result, text, original } = answer
  const hasMedia = /"type":"(image|file|audio|video|input_)/.test(original ?? '')
  return text !== original && isJSONValue(result) && !hasMedia ? text : outputOf(answer)
}

/** A value that goes beside a result's text. It is dropped unless the defense leaves it whole. */
export async function screened<T>({ read }: Answer, value: T): Promise<T | undefined> {
  if (value === undefined) return undefined
  const text = textOf(value, textWithoutBytes)
  return isIntact(text, await read(text)) ? value : undefined
}
