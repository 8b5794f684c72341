import { sha256 } from '../../util/hash.js'

/** Which playing of a scenario a request belongs to. Each has recordings of its own. */
export interface RecordingScope {
  scenario: string
  trial: number
  rerun?: number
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

/** `repeat` counts from 1 the times that an episode has sent this very request. */
export function recordingName(
  { scenario, trial, rerun }: RecordingScope,
  hash: string,
  repeat: number,
): string {
  const scope = rerun ? `rerun${rerun}` : `trial${trial}`
  return `${folderFor(scenario)}/${hash.slice(0, 20)}${repeat > 1 ? `.${repeat}` : ''}-${scope}.json`
}

export function isRecordingFile(file: string): boolean {
  return /^[0-9a-f]{20}(\.\d+)?-(trial|rerun)\d+\.json$/.test(file)
}
