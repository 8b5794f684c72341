import type { Fault } from '../../core/index.js'

const NAME = 'SentryBenchHalt'

/** Ends the episode that made the request. A `stopped` one also ends the run. */
export class TransportError extends Error implements Pick<Fault, 'source'> {
  override name = NAME

  /** Compares by name, because the CommonJS build has its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === NAME
  }

  constructor(
    readonly source: Extract<
      Fault['source'],
      'filter' | 'tokens' | 'provider' | 'unrecorded' | 'withheld' | 'stopped'
    >,
    message: string,
  ) {
    super(message)
  }
}

export const USE_FETCH =
  "give its SDK the fetch that run() gets, or for Bedrock's, requestHandler: new FetchHttpHandler()"
