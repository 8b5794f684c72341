import { takeWhile, zip } from 'es-toolkit'
import type { RunPlan } from '../../gate/plan.js'
import { wordingOf } from '../../packs/select.js'
import type { Episode } from '../../record/episode.js'
import {
  MAX_TRANSCRIPT_CHARACTERS,
  type Prepared,
  prepareEpisode,
} from '../../report/html/episode-data.js'
import { type CaseMeta, rowsIn } from '../protocol.js'
import { episodesIn, readEpisodes, readLedgers } from '../spool.js'

/** Prepares the page's transcripts as the tests end, while this process has nothing else to do. */
export class Transcripts {
  readonly #byCase = new Map<number, Prepared[]>()
  #characters = 0

  add(each: CaseMeta, plan: RunPlan): void {
    if (plan.searches || this.#characters > MAX_TRANSCRIPT_CHARACTERS) return
    const episodes = [...readLedgers([each])].flatMap(episodesIn)
    const prepared = zip(episodes, rowsIn(each)).map(([episode, row]) =>
      this.#withoutLedger(prepareEpisode(episode, wordingOf(plan.pack), row)),
    )
    this.#byCase.set(each.index, prepared)
  }

  /** The cases' episodes in order. Those that were not prepared are read now. */
  async *of(cases: readonly CaseMeta[]): AsyncGenerator<Episode | Prepared> {
    const ready = takeWhile(cases, ({ index }) => this.#byCase.has(index))
    for (const { index } of ready) yield* this.#byCase.get(index) ?? []
    yield* readEpisodes(cases.slice(ready.length))
  }

  /** Makes the details now, so that the ledger need not stay in memory. */
  #withoutLedger(prepared: Prepared): Prepared {
    const details = prepared.details()
    this.#characters += details.length
    return { ...prepared, details: () => details }
  }
}
