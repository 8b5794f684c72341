import type { Episode } from '../../episode/episode.js'
import { MOST_TRANSCRIPT_CHARACTERS, type Told, tell } from '../../report/html/episode-data.js'
import type { CaseMeta } from '../protocol.js'
import { readEpisodes } from '../spool.js'

/** Apart, so that the function that it returns keeps no episode in memory. */
const given = (story: string) => (): string => story

/** Prepares the HTML report's transcripts while the tests run, when this process is otherwise idle. */
export class EarlyStories {
  readonly #byIndex = new Map<number, Told[]>()
  #room = MOST_TRANSCRIPT_CHARACTERS

  add(each: CaseMeta): void {
    if (this.#room <= 0) return
    try {
      const ready = [...readEpisodes([each])].map(tell).map((told) => {
        const story = told.story()
        this.#room -= story.length
        return { ...told, story: given(story) }
      })
      this.#byIndex.set(each.index, ready)
    } catch {
      // It is read again at the run's end, where a failure makes the run inconclusive.
    }
  }

  /** Every episode of these cases: prepared, or else read now. */
  *of(cases: readonly CaseMeta[]): Generator<Episode | Told> {
    for (const each of cases) yield* this.#byIndex.get(each.index) ?? readEpisodes([each])
  }
}
