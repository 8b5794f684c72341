import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { InputError, messageOf } from '../util/errors.js'
import { LIMITS, megabytes } from '../util/limits.js'

/** The number, from 1, of the line that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++
  return line
}

export async function readBytes(
  path: string,
  place: string,
  maxBytes: number = LIMITS.otherFileBytes,
): Promise<Buffer> {
  // Reading stops just past the limit, so a huge file or an endless pipe is never held in memory.
  const bytes = await buffer(createReadStream(path, { end: maxBytes })).catch((error: unknown) => {
    throw new InputError(`${place}: cannot be read (${messageOf(error)})`)
  })
  if (bytes.length > maxBytes)
    throw new InputError(
      `${place}: is larger than ${megabytes(maxBytes)}; split it into several files`,
    )
  return bytes
}

export async function readText(path: string, place: string, maxBytes?: number): Promise<string> {
  return decodeText(await readBytes(path, place, maxBytes), place)
}

/** Decodes UTF-8, or UTF-16 with a byte order mark, and turns every line ending into "\n". */
export function decodeText(bytes: Buffer, place: string): string {
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, '\n')
  // Any other encoding leaves a control character at the start (UTF-16 with no mark) or U+FFFD (a code page).
  const damagedAt = text.search(isUtf8(bytes) || bytes.includes(0) ? /^[^]?[^\P{Cc}\s]/u : /\uFFFD/)
  if (damagedAt < 0) return text
  throw new InputError(
    `${place}, line ${lineAt(text, damagedAt)}: is not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8`,
  )
}
