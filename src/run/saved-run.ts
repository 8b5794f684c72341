import { wordingOf } from '../packs/select.js'
import { rescoreFolder } from '../results/saved-run.js'
import type { Summary } from '../results/summary.js'
import type { Row } from '../scoring/row.js'

/** Scores a saved run again, in the wording of the pack that it ran with. */
export function rescoreRun(folder: string): Promise<{ rows: Row[]; summary: Summary }> {
  return rescoreFolder(folder, wordingOf)
}
