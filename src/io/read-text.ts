import { readFile } from 'node:fs/promises'
import { InputError, messageOf } from './errors.js'

function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes
  // Without a byte order mark, UTF-16 shows as a zero byte beside the first ASCII character.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le'
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be'
  return 'utf-8'
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

export async function readText(path: string, place: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError(`${place}: cannot be read (${messageOf(error)})`)
  })
  return decodeText(bytes, place)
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
