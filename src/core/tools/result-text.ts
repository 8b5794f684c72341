import { inspect } from 'node:util'
import { isAnyArrayBuffer } from 'node:util/types'
import { attempt } from 'es-toolkit'
import { resultText } from './attempt.js'

/** Writes what JSON cannot hold, or would spell out byte by byte. */
function replacer(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key]
  if (ArrayBuffer.isView(original) || isAnyArrayBuffer(original))
    return `(${original.byteLength} bytes)`
  return typeof value === 'bigint' ? String(value) : value
}

export function textWithoutBytes(result: unknown): string {
  return typeof result === 'string' ? result : JSON.stringify(result ?? { ok: true }, replacer)
}

/** A defense that only put lines around the text, such as markers, has no objection to the text itself. */
export const isIntact = (text: string, defended: string): boolean =>
  `\n${defended}\n`.includes(`\n${text}\n`)

// Nothing is left out, so that the defense reads all that the model may.
const inspectWhole = (result: unknown): string =>
  inspect(result, { depth: null, maxArrayLength: null, maxStringLength: null })

/** The text of a real tool's result. It never throws: the call has run, and must not look as if it had not. */
export function textOf(result: unknown, toText: (result: unknown) => string = resultText): string {
  for (const write of [toText, textWithoutBytes, inspectWhole]) {
    const [, text] = attempt(() => write(result))
    if (typeof text === 'string') return text
  }
  return resultText(undefined)
}
