import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Content, discard, isDraft, unwritable, writeDraft } from './write-file.js'

// Files that belong together, in a folder that two processes may be using at once.

const POLL_MS = 20
/** The lock is held for a few renames. One that outlasts this was left by a process that was killed. */
const MOST_WAIT_MS = 2000
const ABANDONED_AFTER_MS = 3_600_000

async function locked(folder: string, work: () => void): Promise<void> {
  const lock = join(folder, '.lock')
  for (let waited = 0; waited < MOST_WAIT_MS; waited += POLL_MS) {
    try {
      mkdirSync(lock)
      break
    } catch (error) {
      // A full disk has no room for a lock, and the old files must still go.
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') break
      await sleep(POLL_MS)
    }
  }
  try {
    work()
  } finally {
    rmSync(lock, { recursive: true, force: true })
  }
}

function removeLastFirst(folder: string, names: readonly string[]): void {
  for (const name of names.toReversed()) rmSync(join(folder, name), { force: true })
}

/** Removes the files, and any draft of them that a killed process left long ago. */
export async function removeFiles(folder: string, names: readonly string[]): Promise<void> {
  if (!existsSync(folder)) return
  await locked(folder, () => removeLastFirst(folder, names))
  for (const name of readdirSync(folder).filter(isDraft)) {
    const written = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0
    const isOurs = names.some((own) => name.startsWith(`${own}.`))
    if (isOurs && Date.now() - written > ABANDONED_AFTER_MS) discard(join(folder, name))
  }
}

/** No mix of old and new is ever there to read, and where the last file exists, all do. */
export async function replaceFiles(folder: string, files: Record<string, Content>): Promise<void> {
  const drafts = new Map<string, string>()
  try {
    for (const [name, content] of Object.entries(files))
      drafts.set(name, writeDraft(join(folder, name), content))
    await locked(folder, () => {
      removeLastFirst(folder, [...drafts.keys()])
      for (const [name, draft] of drafts) renameSync(draft, join(folder, name))
    }).catch((error: unknown) => {
      throw unwritable(folder, error)
    })
  } finally {
    for (const draft of drafts.values()) discard(draft)
  }
}
