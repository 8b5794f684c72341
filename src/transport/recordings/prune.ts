import { readdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { HAND_WRITTEN_FOLDER, isRecordingFile } from './names.js'

async function recordingsIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => [])
  const names: string[] = []
  for (const folder of entries) {
    if (!folder.isDirectory() || folder.name === HAND_WRITTEN_FOLDER) continue
    const files = await readdir(join(dir, folder.name))
    names.push(...files.filter(isRecordingFile).map((file) => `${folder.name}/${file}`))
  }
  return names.sort()
}

/**
 * The recordings that a whole run did not use. Those of later trials stay while their scenario does:
 * a run of one trial says nothing about the five of a baseline.
 */
export async function findUnused(
  dir: string,
  used: ReadonlySet<string>,
  trials: number,
): Promise<string[]> {
  const foldersInUse = new Set([...used].map(dirname))
  return (await recordingsIn(dir)).filter((name) => {
    const trial = Number(/-trial(\d+)\.json$/.exec(name)?.[1] ?? 0)
    return !used.has(name) && (trial <= trials || !foldersInUse.has(dirname(name)))
  })
}

export async function removeRecordings(dir: string, names: readonly string[]): Promise<void> {
  for (const name of names) await rm(join(dir, name), { force: true })
  // It fails, as it should, on a folder that still holds something.
  for (const folder of new Set(names.map(dirname)))
    await rmdir(join(dir, folder)).catch(() => undefined)
}
