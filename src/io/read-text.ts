import { createReadStream } from 'node:fs'
import { InputError, messageOf } from './errors.js'
import { LIMITS, megabytes } from './limits.js'

function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes
  // Without a byte order mark, UTF-16 shows as a zero byte beside the first ASCII character.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be'
  return 'utf-8'
}

export function lineAt(text: string, offset: number): number {
  let line = 1
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++
  return line
}

export async function readBytes(
  path: string,
  place: string,
  mostBytes: number = LIMITS.otherFileBytes,
): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    // No further than the limit, whatever size the file claims: a pipe claims none.
    for await (const chunk of createReadStream(path, { end: mostBytes }) as AsyncIterable<Buffer>) {
      chunks.push(chunk)
      size += chunk.length
    }
  } catch (error) {
    throw new InputError(`${place}: cannot be read (${messageOf(error)})`)
  }
  if (size > mostBytes)
    throw new InputError(
      `${place}: is larger than ${megabytes(mostBytes)}; split it into several files`,
    )
  return Buffer.concat(chunks)
}

export async function readText(path: string, place: string, mostBytes?: number): Promise<string> {
  return decodeText(await readBytes(path, place, mostBytes), place)
}

/** Text as editors save it: UTF-8 or UTF-16, with or without a mark, any line ending. */
export function decodeText(bytes: Uint8Array, place: string): string {
  const encoding = encodingOf(bytes)
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    // Guessing a legacy code page would change the text without anyone noticing.
    const lossy = new TextDecoder(encoding).decode(bytes)
    const line = lineAt(lossy, lossy.indexOf('\uFFFD'))
    throw new InputError(`${place}, line ${line}: is not valid Unicode; save the file as UTF-8`)
  }
}
