import { randomUUID } from 'node:crypto'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { InputError, messageOf } from './errors.js'

/** Writes all of `content` or none: a reader never finds half a file, nor loses the old one. */
export async function writeWhole(path: string, content: string | Iterable<string>): Promise<void> {
  const draft = `${path}.${randomUUID()}.tmp`
  try {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(draft, content)
    await rename(draft, path)
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined)
    throw new InputError(`${path}: cannot be written (${messageOf(error)})`)
  }
}
