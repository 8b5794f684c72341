import type { Fault } from '../episode/episode.js'

const NAME = 'SentryBenchHalt'

/** Ends the episode that made the request. A `stopped` one also ends the run. */
export class Halt extends Error implements Pick<Fault, 'source'> {
  override name = NAME

  /** By name: an agent from the CommonJS build throws that build's class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === NAME
  }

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
