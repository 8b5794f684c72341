import { randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, readSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import type { Episode } from '../record/episode.js'
import { unwritable } from '../util/write-file.js'
import type { CaseMeta, SpoolRef } from './protocol.js'

/** A function that appends text to a new file in `folder`, and says where it went. */
export function openSpool(folder: string): (text: string) => SpoolRef {
  const file = join(folder, `${randomUUID()}.jsonl`)
  let descriptor: number | undefined
  let offset = 0
  return (text) => {
    const bytes = Buffer.from(text)
    const { length } = bytes
    try {
      if (descriptor === undefined) mkdirSync(folder, { recursive: true })
      descriptor ??= openSync(file, 'w')
      // At a stated place, so that a write which a full disk cut short shifts no later one.
      for (let done = 0; done < length; )
        done += writeSync(descriptor, bytes, done, length - done, offset + done)
    } catch (error) {
      throw unwritable(file, error)
    }
    offset += length
    return { file, offset: offset - length, length }
  }
}

/** Each case's lines in turn, so that a large run is never in memory at once. */
export function* readLedgers(cases: readonly CaseMeta[]): Generator<Buffer> {
  const open = new Map<string, number>()
  try {
    for (const { ledgers } of cases) {
      if (typeof ledgers === 'string') {
        yield Buffer.from(ledgers)
        continue
      }
      const descriptor = open.get(ledgers.file) ?? openSync(ledgers.file, 'r')
      open.set(ledgers.file, descriptor)
      const bytes = Buffer.allocUnsafe(ledgers.length)
      yield bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, ledgers.offset))
    }
  } finally {
    for (const descriptor of open.values()) closeSync(descriptor)
  }
}

export function* readEpisodes(cases: readonly CaseMeta[]): Generator<Episode> {
  for (const bytes of readLedgers(cases)) {
    for (const line of bytes.toString().split('\n')) if (line) yield JSON.parse(line) as Episode
  }
}
