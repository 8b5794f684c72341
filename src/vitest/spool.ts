import { randomUUID } from 'node:crypto'
import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTask } from 'node:timers/promises'
import type { Episode } from '../core/index.js'
import { unwritable } from '../core/index.js'
import type { CaseMeta, SpoolRef } from './protocol.js'

/** A function that appends text to a new file in `folder`, and says where it went. */
export function openSpool(folder: string): (text: string) => SpoolRef {
  const file = join(folder, `${randomUUID()}.jsonl`)
  let descriptor: number | undefined

  return (text) => {
    try {
      if (descriptor === undefined) mkdirSync(folder, { recursive: true })
      descriptor ??= openSync(file, 'a')
      const offset = fstatSync(descriptor).size
      writeFileSync(descriptor, text)
      return { file, offset, length: Buffer.byteLength(text) }
    } catch (error) {
      throw unwritable(file, error)
    }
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

export async function* readEpisodes(cases: readonly CaseMeta[]): AsyncGenerator<Episode> {
  let count = 0
  for (const bytes of readLedgers(cases)) {
    // Vitest is stopping the worker meanwhile, and reports a timeout if a large run never lets it finish.
    if (++count % 100 === 0) await nextTask()
    for (const line of bytes.toString().split('\n')) if (line) yield JSON.parse(line) as Episode
  }
}
