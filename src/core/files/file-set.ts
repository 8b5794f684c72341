import { createWriteStream, existsSync, renameSync, rmSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import pRetry, { type RetryContext } from 'p-retry'
import { unwritable } from './write-file.js'

// Files that belong together, in a folder that two processes may be using at once.

const STAGING_PREFIX = '.staging-'
const ABANDONED_AFTER_MS = 3_600_000
/** Small chunks, such as one for each test, are written a megabyte at a time. */
const BATCHED = { highWaterMark: 2 ** 20 }
const REMOVE = { recursive: true, force: true }

/** The lock is held for a few renames. One that lasts two seconds was left by a killed process. */
async function whileLocked(folder: string, work: () => void): Promise<void> {
  const lock = join(folder, '.lock')
  const shouldRetry = ({ error }: RetryContext): boolean =>
    'code' in error && error.code === 'EEXIST'
  // The work goes ahead without a lock too: a full disk has no room for one, and old files must still go.
  await pRetry(() => mkdir(lock), { retries: 100, factor: 1, minTimeout: 20, shouldRetry }).catch(
    () => undefined,
  )
  try {
    work()
  } finally {
    rmSync(lock, REMOVE)
  }
}

function removeLastFirst(folder: string, names: readonly string[]): void {
  for (const name of names.toReversed()) rmSync(join(folder, name), { force: true })
}

/** Removes the files, and any half-written set that a killed process left long ago. */
export async function removeFiles(folder: string, names: readonly string[]): Promise<void> {
  if (!existsSync(folder)) return
  await whileLocked(folder, () => removeLastFirst(folder, names))
  for (const name of (await readdir(folder)).filter((each) => each.startsWith(STAGING_PREFIX))) {
    const mtimeMs = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (Date.now() - mtimeMs > ABANDONED_AFTER_MS) await rm(join(folder, name), REMOVE)
  }
}

/** Replaces the files together: old and new are never mixed, and if the last one exists, all do. */
export async function replaceFiles(
  folder: string,
  files: Record<string, string | Iterable<Uint8Array>>,
): Promise<void> {
  const names = Object.keys(files)
  let [path, staging] = [folder, '']
  try {
    await mkdir(folder, { recursive: true })
    staging = await mkdtemp(join(folder, STAGING_PREFIX))
    for (const [name, content] of Object.entries(files)) {
      path = join(folder, name)
      await pipeline(Readable.from(content), createWriteStream(join(staging, name), BATCHED))
    }
    await whileLocked(folder, () => {
      removeLastFirst(folder, names)
      for (const name of names) renameSync(join(staging, name), join(folder, name))
    })
  } catch (error) {
    throw unwritable(path, error)
  } finally {
    if (staging) await rm(staging, REMOVE)
  }
}
