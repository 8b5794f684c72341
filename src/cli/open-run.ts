import { wordingOf } from '../benchmark/select.js'
import type { Rule } from '../core/pattern.js'
import { rescoreRun, type ScoredRun } from '../play/run/saved-run.js'

/** The run that is saved in `folder`, scored by these rules or else by its own. */
export const openRun = (folder: string, rules?: Rule[]): Promise<ScoredRun> =>
  rescoreRun(folder, wordingOf, rules)
