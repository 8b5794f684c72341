import { watchGlobalFetch } from '../src/agents/index.js'
import { InputError, isEpisode } from '../src/core/index.js'
import { matchers } from './all.js'
import type { MatcherContext, MatcherResult } from './episode-matcher.js'

type Matcher = (this: MatcherContext, received: unknown, ...args: unknown[]) => MatcherResult

// Jest offers no other way to its built-in matchers, nor to `expect` without a dependency on it.
const registry = (globalThis as Record<symbol, { matchers: Record<string, Matcher> } | undefined>)[
  Symbol.for('$$jest-matchers-object')
]
const { expect } = globalThis as { expect?: { extend: (added: object) => void } }
if (!expect) {
  throw new InputError(
    "sentrybench/jest needs Jest's global expect; import it in a test or in setupFilesAfterEnv",
  )
}

const builtIn = registry?.matchers.toContain
const toContain: Matcher = function (received, ...args) {
  return args.length === 0 || isEpisode(received) || !builtIn
    ? matchers.toBeContained.call(this, received)
    : builtIn.call(this, received, ...args)
}

expect.extend(builtIn ? { ...matchers, toContain } : matchers)

// Only tests load this, so a client that the application builds on import gets the watched fetch.
watchGlobalFetch()
