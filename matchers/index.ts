// Kept in the emitted types, where it makes Vitest's own declarations load before ours.
import 'vitest'
import { chai, expect } from 'vitest'
import { watchGlobalFetch } from '../src/agents/index.js'
import { isEpisode } from '../src/core/index.js'
import { type EpisodeMatchers, matchers } from './all.js'

// No type parameters: Vitest 4 and 5 declare different ones.
declare module 'vitest' {
  interface Matchers extends EpisodeMatchers {}
  interface Assertion {
    /** On an episode, the same as `toBeContained()`. */
    toContain(): void
    toContain<Item>(item: Item): void
  }
}

type Method = (this: object, ...args: unknown[]) => unknown

expect.extend(matchers)

// `expect.extend` would replace the built-in for every subject; this hands it all but episodes.
chai.Assertion.overwriteMethod('toContain', (builtIn: Method): Method => {
  return function (...args) {
    // With no argument it can only mean ours, which says what is wrong with the subject.
    const method =
      args.length === 0 || isEpisode(chai.util.flag(this, 'object'))
        ? (this as { toBeContained: Method }).toBeContained
        : builtIn
    return method.apply(this, args)
  }
})

// Only tests load this, so a client that the application builds on import gets the watched fetch.
watchGlobalFetch()
