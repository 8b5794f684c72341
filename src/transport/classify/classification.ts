/** What a reply means for the episode and the run. */
export interface Classification {
  /**
   * Answers, which are recorded. `ok`: the agent gets it. `filtered`: the provider's content filter
   * stopped it. `outOfTokens`: it did not fit the token limit. `unusable`: it ended in an unknown way.
   *
   * Failures, which are not. `errored`: this request failed for good. `transient` and `throttled`:
   * try again. `fatal`: no request can succeed.
   */
  kind:
    | 'ok'
    | 'filtered'
    | 'outOfTokens'
    | 'unusable'
    | 'errored'
    | 'transient'
    | 'throttled'
    | 'fatal'
  detail: string
  /** The wait that an error's body asks for. */
  retryAfterMs?: number
  /** The turn is not over: the agent has to poll for the answer, or ask again. */
  needsAgent?: boolean
  /** The provider is still working on it, so nothing has been spent yet. */
  isPending?: boolean
}

export const OK: Classification = { kind: 'ok', detail: '' }
