import { wordingOf } from '../../packs/select.js'
import type { Episode } from '../../record/episode.js'
import {
  MAX_TRANSCRIPT_CHARACTERS,
  type PreparedStory,
  prepareStory,
} from '../../report/html/episode-data.js'
import type { CaseMeta } from '../protocol.js'
import { readEpisodes } from '../spool.js'

/** Defined out here so that the closure does not keep its episode in memory. */
const constant = (story: string) => (): string => story

/** Prepares the HTML report's transcripts while the tests run, when this process is otherwise idle. */
export class StoryCache {
  readonly #byIndex = new Map<number, PreparedStory[]>()
  #room = MAX_TRANSCRIPT_CHARACTERS

  add(each: CaseMeta): void {
    if (this.#room <= 0) return
    try {
      const ready = [...readEpisodes([each])].map((episode) => {
        const prepared = prepareStory(episode, wordingOf(episode.pack))
        const story = prepared.story()
        this.#room -= story.length
        return { ...prepared, story: constant(story) }
      })
      this.#byIndex.set(each.index, ready)
    } catch {
      // It is read again at the run's end, where a failure makes the run inconclusive.
    }
  }

  /** Every episode of these cases: prepared, or else read now. */
  *of(cases: readonly CaseMeta[]): Generator<Episode | PreparedStory> {
    for (const each of cases) yield* this.#byIndex.get(each.index) ?? readEpisodes([each])
  }
}
