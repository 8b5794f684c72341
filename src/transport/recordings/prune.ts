import { readdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { HAND_WRITTEN_FOLDER, isRecordingFile } from './names.js'

async function recordingsIn(dir: string): Promise<string[]> {
  const paths = await readdir(dir, { recursive: true }).catch(() => [])
  return paths
    .map((path) => path.split(sep))
    .filter(([folder, file = '']) => folder !== HAND_WRITTEN_FOLDER && isRecordingFile(file))
    .map((parts) => parts.join('/'))
    .sort()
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
