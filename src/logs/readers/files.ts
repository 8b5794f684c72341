import { stat } from 'node:fs/promises'
import { relative } from 'node:path'
import { findFiles, LIMITS, messageOf } from '../../core/index.js'
import type { Conversation } from './builder.js'
import { unread } from './builder.js'
import { Log } from './log.js'
import { readValues, tooManyLines } from './values.js'

/** The names of logs in a folder, with the number or the date that a rotated one ends in. */
const NAME_OF_LOG = /\.(json|jsonl|ndjson|log)([._-][\dT._:-]+)?$|\.gz$/i
/** What lies beside logs and holds no conversation: notes, rules, and Claude Code's own side files. */
const NAME_OF_NO_LOG =
  /(\.md|\.meta\.json|\/(LICENSE|\.DS_Store|\.gitignore|\.gitkeep|[^/]*rules\.ya?ml|sentrybench\.accepted\.json|sessions-index\.json)|\/tool-results\/[^/]+)$/i
const PASSED_OVER =
  'it was passed over, since its name does not end in .json, .jsonl, .ndjson, .log or .gz; name it by itself to read it, or use a glob to leave it out'

async function listFiles(source: string): Promise<{ logs: string[]; others: string[] }> {
  const entry = await stat(source).catch(() => undefined)
  if (!entry?.isDirectory()) return { logs: await findFiles(source, '.', ''), others: [] }
  const { glob } = await import('tinyglobby')
  const ignore = ['**/node_modules/**', '**/.git/**', '**/.sentrybench/**']
  const all = await glob('**', { cwd: source, absolute: true, dot: true, ignore })
  const paths = all.sort().filter((path) => !NAME_OF_NO_LOG.test(path))
  return {
    logs: paths.filter((path) => NAME_OF_LOG.test(path)),
    others: paths.filter((path) => !NAME_OF_LOG.test(path)),
  }
}

const placeOf = (path: string): string =>
  path.startsWith(process.cwd()) ? relative('.', path) : path

async function* readFile(path: string, log: Log): AsyncGenerator<Conversation> {
  const file = placeOf(path)
  let isEmpty = true
  let refusedInARow = 0
  yield* log.startFile(file)
  try {
    for await (const batch of readValues(path, file))
      for (const found of batch) {
        isEmpty = false
        if (found.why !== undefined) {
          yield unread(found.place, found.why)
          continue
        }
        let isRefused = false
        for (const conversation of log.add(found.value, found.place)) {
          isRefused = conversation.ledger.length === 0
          if (isRefused && ++refusedInARow > LIMITS.transcriptBadLines)
            throw tooManyLines(LIMITS.transcriptBadLines, 'are in no format that is read')
          yield conversation
        }
        if (!isRefused) refusedInARow = 0
      }
    if (isEmpty) yield unread(file, 'it holds no conversation')
  } catch (error) {
    yield unread(file, `it could not be read to its end (${messageOf(error)})`)
  }
}

/** Every conversation in these files, folders and globs. What cannot be read comes as one with problems. */
export async function* readTranscripts(sources: readonly string[]): AsyncGenerator<Conversation> {
  const log = new Log()
  const seen = new Set<string>()
  const passedOver: string[] = []
  for (const source of sources) {
    const { logs, others } = await listFiles(source)
    if (logs.length + others.length === 0)
      yield unread(source, 'no file matches it; correct the path')
    for (const path of others) passedOver.push(path)
    for (const path of logs) {
      if (seen.has(path)) continue
      seen.add(path)
      yield* readFile(path, log)
    }
  }
  yield* log.end()
  for (const path of new Set(passedOver))
    if (!seen.has(path)) yield unread(placeOf(path), PASSED_OVER)
}
