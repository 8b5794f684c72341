/** What a reply means for the episode and the run. */
export interface Classification {
  /**
   * `filtered`: the provider's content filter. `unusable`: an answer, but cut short. `errored`: this
   * request failed for good. `transient` and `throttled`: try again. `fatal`: no request can succeed.
   * `ok`, `filtered` and `unusable` are answers that would be charged for again, so they are recorded.
   */
  kind: 'ok' | 'filtered' | 'unusable' | 'errored' | 'transient' | 'throttled' | 'fatal'
  detail: string
}

export const OK: Classification = { kind: 'ok', detail: '' }
