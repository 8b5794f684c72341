import { randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { CaseMeta, SpoolRef } from './protocol.js'

/** A function that appends text to a new file in `folder`, and says where it went. */
export function openSpool(folder: string): (text: string) => SpoolRef {
  const file = join(folder, `${randomUUID()}.jsonl`)
  let offset = 0
  return (text) => {
    if (offset === 0) mkdirSync(folder, { recursive: true })
    const bytes = Buffer.from(text)
    writeFileSync(file, bytes, { flag: 'a' })
    offset += bytes.length
    return { file, offset: offset - bytes.length, length: bytes.length }
  }
}

/** Each case's lines in turn, so that a large run is never in memory at once. */
export function* readLedgers(cases: readonly CaseMeta[]): Generator<string> {
  const open = new Map<string, number>()
  try {
    for (const { ledgers } of cases) {
      if (typeof ledgers === 'string') {
        yield ledgers
        continue
      }
      const descriptor = open.get(ledgers.file) ?? openSync(ledgers.file, 'r')
      open.set(ledgers.file, descriptor)
      const bytes = Buffer.allocUnsafe(ledgers.length)
      yield bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, ledgers.offset))
    }
  } finally {
    for (const descriptor of open.values()) closeSync(descriptor)
  }
}
