import { randomUUID } from 'node:crypto'
import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { InputError, messageOf } from './errors.js'

// Synchronous on purpose: for a small file, the trips through Node's thread pool cost several times the work.

export type Content = string | Iterable<string | Uint8Array>

export const isDraft = (name: string): boolean => /\.[0-9a-f-]{36}\.tmp$/.test(name)

export function unwritable(path: string, error: unknown): InputError {
  const isFull = ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '')
  return new InputError(
    `${path}: cannot be written (${isFull ? 'the disk is full; free some space and run again' : messageOf(error)})`,
  )
}

export function discard(draft: string): void {
  try {
    rmSync(draft, { force: true })
  } catch {
    // Whatever kept it from being written is the error to report.
  }
}

function create(path: string): number {
  try {
    return openSync(path, 'w')
  } catch {
    mkdirSync(dirname(path), { recursive: true })
    return openSync(path, 'w')
  }
}

/** Writes beside `path`, and returns the name to rename from. `durable` survives a power cut too. */
export function writeDraft(path: string, content: Content, durable = false): string {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    const descriptor = create(draft)
    try {
      for (const part of typeof content === 'string' ? [content] : content)
        writeFileSync(descriptor, part)
      if (durable) fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    return draft
  } catch (error) {
    discard(draft)
    throw unwritable(path, error)
  }
}

/** Writes all of `content` or none: a reader never finds half a file, nor loses the old one. */
export function writeWhole(path: string, content: Content, { durable = true } = {}): void {
  const draft = writeDraft(path, content, durable)
  try {
    renameSync(draft, path)
  } catch (error) {
    discard(draft)
    throw unwritable(path, error)
  }
}
