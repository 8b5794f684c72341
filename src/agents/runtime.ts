import { AsyncLocalStorage } from 'node:async_hooks'
import { Secrets } from '../transport/secrets.js'
import type { Env } from '../util/validate.js'

/** What the built-in agents need from the episode that is running them. */
export interface EpisodeRuntime {
  /** Why this run may make no live request, if it may not. */
  withheld?: string
  /** An agent adds its own credentials here, so that they are redacted too. */
  secrets: Secrets
  env: Env
  /** Set by a command agent, to explain a crash or a hang. */
  stderrTail?: () => string
}

// It follows the async calls, so a wrapper that builds its own context cannot lose it.
// It is kept on globalThis because the ES and CommonJS builds can both be loaded.
const shared = globalThis as Record<symbol, AsyncLocalStorage<EpisodeRuntime> | undefined>
const storage = (shared[Symbol.for('sentrybench.runtime')] ??= new AsyncLocalStorage())

export function withRuntime<T>(runtime: EpisodeRuntime, work: () => T): T {
  return storage.run(runtime, work)
}

/** Outside an episode, as when a test calls an agent's `run` itself, this reads the environment. */
export function currentRuntime(): EpisodeRuntime {
  return storage.getStore() ?? { secrets: new Secrets(process.env), env: process.env }
}
