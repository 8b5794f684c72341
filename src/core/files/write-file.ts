import { randomUUID } from 'node:crypto'
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname, sep } from 'node:path'
import { InputError, messageOf } from '../util/errors.js'

export function unwritable(path: string, error: unknown): InputError {
  const isFull = ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '')
  const cause = isFull ? 'the disk is full; free some space and run again' : messageOf(error)
  return new InputError(`${path}: cannot be written (${cause})`)
}

/** Ask this before paying for what could not be saved. `setting` is the option that moves the folder. */
export function whyUnwritable(folder: string, setting: string): string | undefined {
  const parent = dirname(folder)
  if (!existsSync(folder) && parent !== folder) return whyUnwritable(parent, setting)
  try {
    accessSync(`${folder}${sep}.`, constants.W_OK)
    return undefined
  } catch (error) {
    return `${unwritable(folder, error).message}; make it writable, or set ${setting}`
  }
}

/**
 * Writes a temporary file and renames it, so that a reader never finds half a file. `flush` makes it
 * survive a power cut too. It is synchronous because, for a small file, that is several times faster.
 */
export function writeAtomic(path: string, text: string, { flush = true } = {}): void {
  const temporary = `${path}.${randomUUID()}.tmp`
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(temporary, text, { flush })
    renameSync(temporary, path)
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary)
    throw unwritable(path, error)
  }
}
