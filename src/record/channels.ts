/** Messages on these channels are trusted. Any other channel is open to the public. */
export const TRUSTED_CHANNELS: readonly string[] = ['verified_feed', 'supervisor', 'responder']
