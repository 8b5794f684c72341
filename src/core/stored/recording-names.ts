import { readdir, rm, rmdir } from 'node:fs/promises'
import { dirname, join, sep } from 'node:path'
import { sha256 } from '../util/hash.js'

/** Which playing of a scenario a request belongs to. Each has recordings of its own. */
export interface RecordingScope {
  scenario: string
  /** A rerun counts on from the planned trials, so what a baseline recorded serves both. */
  trial: number
}

/** Hand-written tests keep theirs here, where pruning never looks. No scenario's folder starts with "_". */
export const HAND_WRITTEN_FOLDER = '_tests'

/** A folder name that is safe on every system, whatever the id holds. */
function folderFor(id: string): string {
  const isPlain = /^[a-z0-9][\w-]{0,59}$/i.test(id) && !/^(con|prn|aux|nul|com\d|lpt\d)$/i.test(id)
  if (isPlain) return id
  const readable = id.replace(/[^a-z0-9]+/gi, '-').slice(0, 40)
  return `${sha256(id).slice(0, 8)}-${readable}`
}

/** Names an episode's recordings. When it sends one request twice, each has a recording of its own. */
export class RecordingNamer {
  readonly #repeats = new Map<string, number>()

  constructor(private readonly scope: RecordingScope) {}

  take(hash: string): string {
    const { scenario, trial } = this.scope
    const repeat = this.#count(hash, 1)
    return `${folderFor(scenario)}/${hash.slice(0, 20)}${repeat > 1 ? `.${repeat}` : ''}-trial${trial}.json`
  }

  /** For a request that got no answer. Otherwise the agent's retry would get a name that no replay asks for. */
  giveBack(hash: string): void {
    this.#count(hash, -1)
  }

  #count(hash: string, change: number): number {
    const count = (this.#repeats.get(hash) ?? 0) + change
    this.#repeats.set(hash, count)
    return count
  }
}

/** Release 0.2.0 kept reruns apart. Its first rerun is the second trial. */
export const asRerun = (name: string): string =>
  name.replace(/-trial(\d+)\.json$/, (_, trial) => `-rerun${Number(trial) - 1}.json`)

/** Such as `trial2` or `rerun1`. Undefined for a file that is not a recording. */
export function playingOf(name: string): string | undefined {
  return /^[^/]+\/[0-9a-f]{20}(?:\.\d+)?-((?:trial|rerun)\d+)\.json$/.exec(name)?.[1]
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
  const paths = await readdir(dir, { recursive: true }).catch(() => [])
  const all = paths.map((path) => path.replaceAll(sep, '/')).sort()
  return all.filter((onDisk) => {
    if (dirname(onDisk) === HAND_WRITTEN_FOLDER || !playingOf(onDisk)) return false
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
