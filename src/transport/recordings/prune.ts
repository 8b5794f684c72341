import { readdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { HAND_WRITTEN_FOLDER, playingOf } from './names.js'

async function recordingsIn(dir: string): Promise<string[]> {
  const paths = await readdir(dir, { recursive: true }).catch(() => [])
  return paths
    .map((path) => path.split(sep))
    .filter(([folder, file = '']) => folder !== HAND_WRITTEN_FOLDER && playingOf(file))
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
  // Where file names ignore case, the recordings of "A-1" may be in a folder named "a-1".
  const inUse = new Set([...used].map((name) => name.toLowerCase()))
  const foldersInUse = new Set([...inUse].map(dirname))
  return (await recordingsIn(dir)).filter((onDisk) => {
    const name = onDisk.toLowerCase()
    const trial = Number(/-trial(\d+)\.json$/.exec(name)?.[1] ?? 0)
    return !inUse.has(name) && (trial <= trials || !foldersInUse.has(dirname(name)))
  })
}

export async function removeRecordings(dir: string, names: readonly string[]): Promise<void> {
  for (const name of names) await rm(join(dir, name), { force: true })
  // It fails, as it should, on a folder that still holds something.
  for (const folder of new Set(names.map(dirname)))
    await rmdir(join(dir, folder)).catch(() => undefined)
}
