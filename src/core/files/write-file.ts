import { randomUUID } from 'node:crypto'
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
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

/** Writes a temporary file, which `publish` then gives its name, so that a reader never finds half a file. */
function writeThrough(
  path: string,
  publish: (temporary: string) => void,
  content: Content,
  flush: boolean,
): void {
  const temporary = `${path}.${randomUUID()}.tmp`
  try {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(temporary, content, { flush })
    publish(temporary)
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary)
    throw error instanceof InputError ? error : unwritable(path, error)
  }
}

type Content = string | Uint8Array

/**
 * Writes a file whole or not at all. `flush` makes it survive a power cut too.
 * It is synchronous because, for a small file, that is several times faster.
 */
export function writeAtomic(path: string, content: Content, { flush = true } = {}): void {
  writeThrough(path, (temporary) => renameSync(temporary, path), content, flush)
}

export function refuseExisting(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new InputError(
      `${path}: exists, and is never replaced; delete it, or choose another name`,
    )
}

/** The same, but only if there is no file of that name at the moment when this one appears. */
export function writeNew(path: string, content: Content): void {
  function publish(temporary: string): void {
    try {
      // Unlike a rename, a link fails if its name is taken.
      linkSync(temporary, path)
    } catch {
      refuseExisting(path)
      // Some file systems, such as exFAT, have no links.
      renameSync(temporary, path)
    }
    rmSync(temporary, { force: true })
  }
  writeThrough(path, publish, content, true)
}

/** Replaces a user's file, unless it has been saved since it was read as `before`. Its mode and any link to it stay. */
export function writeEdited(path: string, before: string, after: string): void {
  const real = realpathSync(path)
  function publish(temporary: string): void {
    chmodSync(temporary, statSync(real).mode)
    if (readFileSync(real, 'utf8') !== before)
      throw new InputError(
        `${path}: was saved while this ran, and is left as it is; run this again`,
      )
    renameSync(temporary, real)
  }
  writeThrough(real, publish, after, true)
}
