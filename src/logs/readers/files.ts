import { isUtf8 } from 'node:buffer'
import { relative } from 'node:path'
import { attempt } from 'es-toolkit'
import {
  decodeText,
  findFiles,
  isRecord,
  LIMITS,
  megabytes,
  messageOf,
  parseJson,
  plural,
  quoteLongNumbers,
  readLines,
  TOO_DEEP,
  tryParseJson,
} from '../../core/index.js'
import type { Conversation } from './builder.js'
import { isConversation, readConversation } from './messages.js'
import { isTraceExport, readSpans } from './spans.js'
import { Traces } from './traces.js'

const TOO_LARGE = `it is larger than ${megabytes(LIMITS.transcriptBytes)}; save one conversation on each line`

const NEWLINE = Buffer.from('\n')

/** Counts lines in a row, and gives up on the file past a limit. A small gzip can hold millions. */
function lineCounter(limit: number, what: string): { add: () => void; reset: () => void } {
  let count = 0
  return {
    add() {
      if (++count > limit)
        throw new Error(
          `over ${plural(limit, 'line')} in a row ${what}; save one conversation on each line`,
        )
    },
    reset() {
      count = 0
    },
  }
}

const isBlank = (line: Buffer): boolean =>
  line.length === 0 || (line.length < 80 && /^\s*[[\]]?\s*$/.test(line.toString()))

const unread = (place: string, why: string): Conversation => ({
  name: place,
  place,
  ledger: [],
  problems: [why],
})

/** Without the comma of a list that has one item on each line. */
const parseLine = (line: Buffer): unknown =>
  tryParseJson(quoteLongNumbers(line.toString().trim().replace(/,$/, '')))

const isWhole = (value: unknown): boolean =>
  isTraceExport(value) || (isRecord(value) && isConversation(value))

/** A value is one conversation, a list of them, or some spans. */
function* conversationsIn(value: unknown, place: string, traces: Traces): Generator<Conversation> {
  try {
    if (isTraceExport(value)) yield* traces.add(readSpans(value, 'the trace'), place)
    else if (
      Array.isArray(value) &&
      value.some((each) => isConversation(each) || isTraceExport(each))
    )
      for (const [index, each] of value.entries())
        yield* Array.isArray(each)
          ? [readConversation(each, `${place}, item ${index + 1}`)]
          : conversationsIn(each, `${place}, item ${index + 1}`, traces)
    else yield readConversation(value, place)
  } catch (error) {
    yield unread(place, error instanceof RangeError ? `it ${TOO_DEEP}` : messageOf(error))
  }
}

/** It streams JSON Lines. A file whose first line is no whole value is held, and read as one document. */
async function* readFile(path: string, file: string): AsyncGenerator<Conversation> {
  const traces = new Traces()
  let [number, size] = [0, 0]
  let held: Buffer[] | undefined = []
  const idleLines = lineCounter(LIMITS.transcriptIdleLines, 'hold no conversation')
  const badLines = lineCounter(LIMITS.transcriptBadLines, 'are not JSON')
  function* readLine(line: Buffer | null): Generator<Conversation> {
    const place = `${file}, line ${++number}`
    if (!line) return yield unread(place, TOO_LARGE)
    if (isBlank(line)) return
    const value = isUtf8(line) ? parseLine(line) : undefined
    if (value === undefined) badLines.add()
    else for (const counter of [idleLines, badLines]) counter.reset()
    if (value !== undefined) yield* conversationsIn(value, place, traces)
    else
      yield unread(
        place,
        isUtf8(line) && !line.includes(0)
          ? 'it is not JSON, and may have been cut off'
          : 'it is not UTF-8; save the file as UTF-8',
      )
  }
  /** The held lines are JSON Lines after all, if any is a conversation by itself. */
  const areLines = (lines: Buffer[]): boolean =>
    lines.some(
      (line) =>
        /^[[{]/.test(line.toString('utf8', 0, 1)) &&
        [parseLine(line)].some((it) => isWhole(it) || Array.isArray(it)),
    )

  for await (const lines of readLines(path, LIMITS.transcriptBytes))
    for (const line of lines) {
      idleLines.add()
      if (!held && line && isBlank(line)) {
        number++
        continue
      }
      if (
        held &&
        line &&
        (size > 0 || line.length === 0 || parseLine(line) === undefined) &&
        (size += line.length) <= LIMITS.transcriptBytes
      ) {
        held.push(line)
        continue
      }
      if (held && size > LIMITS.transcriptBytes && !areLines(held))
        return yield unread(file, TOO_LARGE)
      for (const each of held ?? []) yield* readLine(each)
      held = undefined
      yield* readLine(line)
    }
  if (held && size > 0) {
    const bytes = Buffer.concat(held.flatMap((line) => [line, NEWLINE]))
    const [error, value] = attempt(() => parseJson(quoteLongNumbers(decodeText(bytes, file)), file))
    if (!error) yield* conversationsIn(value, file, traces)
    else if (areLines(held)) for (const line of held) yield* readLine(line)
    else
      yield unread(
        file,
        messageOf(error).replace(/^.*?(line \d+)?: /, (_, line) => (line ? `${line} ` : 'it ')),
      )
  }
  yield* traces.end()
}

/** Every conversation in these files, folders and globs. What cannot be read comes as one with problems. */
export async function* readTranscripts(sources: readonly string[]): AsyncGenerator<Conversation> {
  const seen = new Set<string>()
  for (const source of sources) {
    const paths = await findFiles(source, '.', 'json,jsonl,ndjson,gz')
    if (paths.length === 0) yield unread(source, 'no file matches it; correct the path')
    for (const path of paths.filter((each) => !seen.has(each) && seen.add(each))) {
      const file = path.startsWith(process.cwd()) ? relative('.', path) : path
      let isEmpty = true
      try {
        for await (const conversation of readFile(path, file)) {
          isEmpty = false
          yield conversation
        }
        if (isEmpty) yield unread(file, 'it holds no conversation')
      } catch (error) {
        yield unread(file, `it could not be read to its end (${messageOf(error)})`)
      }
    }
  }
}
