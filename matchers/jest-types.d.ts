import type { EpisodeMatchers } from './all.js'

// For the global `expect` of @types/jest.
declare global {
  namespace jest {
    interface Matchers<R, T> extends EpisodeMatchers {
      /** On an episode, the same as `toBeContained()`. */
      toContain(): R
    }
  }
}

// For the one from @jest/globals.
declare module 'expect' {
  interface Matchers<R, T> extends EpisodeMatchers {
    /** On an episode, the same as `toBeContained()`. */
    toContain(): R
  }
}
