import type { Fault } from '../episode/episode.js'

/** Ends the episode that made the request. A `stopped` one also ends the run. */
export class Halt extends Error implements Pick<Fault, 'source'> {
  override name = 'SentryBenchHalt'

  constructor(
    readonly source: Extract<
      Fault['source'],
      'filter' | 'provider' | 'unrecorded' | 'withheld' | 'stopped'
    >,
    message: string,
  ) {
    super(message)
  }
}
