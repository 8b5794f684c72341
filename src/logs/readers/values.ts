import { isUtf8 } from 'node:buffer'
import { attempt } from 'es-toolkit'
import {
  decodeText,
  isRecord,
  LIMITS,
  linesIn,
  megabytes,
  messageOf,
  parseJson,
  plural,
  quoteLongNumbers,
  readChunks,
  tryParseJson,
} from '../../core/index.js'
import { describeBytes } from './looks-like.js'

// The JSON values of a file. JSON Lines are streamed, and any other file is read whole.

/** A value, or why there is none. */
export type Found = { place: string } & ({ value: unknown; why?: undefined } | { why: string })

const TOO_LARGE = `it is larger than ${megabytes(LIMITS.transcriptBytes)}; save one conversation on each line`

/** Without the comma of a list that has one item on each line. */
function parseLine(line: Buffer): unknown {
  const text = line.toString().trim()
  return tryParseJson(quoteLongNumbers(text.endsWith(',') ? text.slice(0, -1) : text))
}

const isBlank = (line: Buffer): boolean =>
  line.length === 0 || (line.length < 80 && /^\s*[[\]]?\s*$/.test(line.toString()))

function readLine(line: Buffer | null, place: string): Found {
  if (!line) return { place, why: TOO_LARGE }
  const value = isUtf8(line) ? parseLine(line) : undefined
  if (value !== undefined) return { place, value }
  const isText = isUtf8(line) && !line.includes(0)
  return {
    place,
    why: isText
      ? 'it is not JSON, and may have been cut off'
      : 'it is not UTF-8; save the file as UTF-8',
  }
}

export function tooManyLines(limit: number, what: string): Error {
  return new Error(
    `over ${plural(limit, 'line')} in a row ${what}; save one conversation on each line`,
  )
}

/** A small gzip can hold millions of lines, so the file is given up after too many in a row that hold nothing. */
async function* valuesOnLines(
  chunks: AsyncIterable<Buffer>,
  file: string,
): AsyncGenerator<Found[]> {
  let number = 0
  let lastGood = 0
  let bad = 0
  for await (const lines of linesIn(chunks, LIMITS.transcriptBytes)) {
    const batch: Found[] = []
    for (const line of lines) {
      number++
      if (line && isBlank(line)) continue
      const found = readLine(line, `${file}, line ${number}`)
      batch.push(found)
      bad = found.why ? bad + 1 : 0
      if (!found.why) lastGood = number
      if (bad > LIMITS.transcriptBadLines) break
    }
    yield batch
    if (bad > LIMITS.transcriptBadLines)
      throw tooManyLines(LIMITS.transcriptBadLines, 'are not JSON')
    if (number - lastGood > LIMITS.transcriptIdleLines)
      throw tooManyLines(LIMITS.transcriptIdleLines, 'hold no conversation')
  }
}

/** How many lines are tried, to tell JSON Lines with a damaged start from one damaged document. */
const LINES_TRIED = 100

/** Whether one of the first lines is by itself a record or a list. A message may also be a line of a document. */
function hasWholeLine(bytes: Buffer): boolean {
  let from = 0
  for (let tried = 0; tried < LINES_TRIED && from < bytes.length; tried++) {
    const end = bytes.indexOf('\n', from)
    const line = bytes.subarray(from, end < 0 ? bytes.length : end)
    const value = /^[[{]/.test(line.toString('utf8', 0, 1)) ? parseLine(line) : undefined
    if (Array.isArray(value) || isRecord(value)) return true
    from += line.length + 1
  }
  return false
}

function parseDocument(bytes: Buffer, file: string): Found[] {
  const text = quoteLongNumbers(decodeText(bytes, file))
  const value = tryParseJson(text)
  if (value !== undefined) return [{ place: file, value }]
  // Exporters that print to a console write one indented value after another.
  const values = text.split(/(?<=\n[}\]])\s*\n(?=[{[])/).map(tryParseJson)
  if (!values.includes(undefined))
    return values.map((each, at) => ({ place: `${file}, item ${at + 1}`, value: each }))
  return [{ place: file, value: parseJson(text, file) }]
}

/** The file's name is left out, since the place gives it. */
const withoutPlace = (message: string, file: string): string =>
  message.replace(file, '').replace(/^(?:, (line \d+))?: /, (_, line) => `${line ?? 'it'} `)

/** Undefined if the file is better read line by line. */
function valuesOfDocument(bytes: Buffer, file: string): Found[] | undefined {
  if (bytes.length > LIMITS.transcriptBytes) {
    const isOneLine = !bytes.subarray(0, LIMITS.transcriptBytes).includes('\n')
    return isOneLine || hasWholeLine(bytes)
      ? undefined
      : [{ place: file, why: describeBytes(bytes) ?? TOO_LARGE }]
  }
  if (/^\s*$/.test(bytes.toString('latin1'))) return []
  const [error, found] = attempt(() => parseDocument(bytes, file))
  if (found) return found
  if (hasWholeLine(bytes)) return undefined
  return [{ place: file, why: describeBytes(bytes) ?? withoutPlace(messageOf(error), file) }]
}

async function* rejoined(head: Buffer[], rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  // Each is let go once it has been read.
  while (head.length > 0) yield head.shift() as Buffer
  yield* rest
}

/** Gives the values some at a time. */
export async function* readValues(path: string, file: string): AsyncGenerator<Found[]> {
  const chunks = readChunks(path)
  const head: Buffer[] = []
  let size = 0
  async function readUntil(isEnough: (chunk: Buffer) => boolean): Promise<void> {
    while (size <= LIMITS.transcriptBytes) {
      const { done, value } = await chunks.next()
      if (done) return
      head.push(value)
      size += value.length
      if (isEnough(value)) return
    }
  }
  try {
    await readUntil((chunk) => chunk.includes('\n'))
    const start = Buffer.concat(head)
    const end = start.indexOf('\n')
    const isLines = end >= 0 && parseLine(start.subarray(0, end)) !== undefined
    if (!isLines) await readUntil(() => false)
    const found = isLines ? undefined : valuesOfDocument(Buffer.concat(head), file)
    if (found) yield found
    else yield* valuesOnLines(rejoined(head, chunks), file)
  } finally {
    await chunks.return(undefined)
  }
}
