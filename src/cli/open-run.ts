import { wordingOf } from '../benchmark/index.js'
import type { Rule } from '../core/index.js'
import { rescoreRun, type ScoredRun } from '../play/index.js'

/** The run that is saved in `folder`, scored by these rules or else by its own. */
export const openRun = (folder: string, rules?: Rule[]): Promise<ScoredRun> =>
  rescoreRun(folder, wordingOf, rules)
