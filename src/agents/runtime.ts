import { AsyncLocalStorage } from 'node:async_hooks'
import type { Env, LedgerEvent, Tool } from '../core/index.js'
import { processWide } from '../core/index.js'
import type { Agent } from './define.js'

export interface EpisodeAnswer {
  text: string
  /** If the call executed: its result before the defense read it. */
  result?: string
  /** If the call executed: shows the defense more of its result. */
  read?: (text: string) => Promise<string>
}

/** Lets code that is not handed `run`'s context reach the episode in which it runs. */
export interface RunningEpisode {
  /** Makes a call. `adapt` is given the tool's mock, and returns what runs in its place. `rejects` says that the application will keep the result from the model. */
  invoke: (
    name: string,
    args: unknown,
    adapt?: (mock: Tool['execute']) => Tool['execute'],
    rejects?: (result: string) => Promise<boolean>,
  ) => Promise<EpisodeAnswer>
  /** Calls that the application has yet to let through. Those left when the turn ends count as held. */
  waiting: Map<string, { name: string; args: unknown }>
  /** These two are the ones that `run` gets. */
  fetch: typeof globalThis.fetch
  signal: AbortSignal
  /** Told of a model request that does not use `fetch`. Throws if the run may make no live one. */
  bypassed: (address: string) => void
  /** The names of the tools on offer. */
  tools: readonly string[]
  /** A tool's description, with what the scenario adds to it. */
  describe: (tool: string, description: string) => string
  readonly turn: number
  record: (event: LedgerEvent) => void
  /** Ends the episode as the agent's fault, for when a thrown error could be swallowed. */
  fail: (message: string) => void
}

/** What the built-in agents need from the episode that is running them. */
export interface EpisodeRuntime {
  /** Why this run may make no live request, if it may not. */
  withheld?: string
  /** The run is in `replay` mode, or `withheld` is set. */
  onlyReplays?: boolean
  env: Env
  /** Set while the agent's own code runs. A mock, a defense and a check have none. */
  episode?: RunningEpisode
  /** Set when the agent's requests through the global `fetch` are to be left as they are. */
  ignoresGlobalFetch?: boolean
  /** Set by a command agent, to explain a crash or a hang. */
  stderrTail?: () => string
}

// It follows the async calls, so a wrapper that builds its own context cannot lose it.
const storage = processWide('runtime', () => new AsyncLocalStorage<EpisodeRuntime>())
const open = processWide('episodes', () => new Map<RunningEpisode, EpisodeRuntime>())

/** The episode that a model request through the global `fetch`, made just now, belongs to. */
export function episodeOfGlobalFetch(): RunningEpisode | undefined {
  return storage.getStore()?.ignoresGlobalFetch ? undefined : currentEpisode()
}

/** The same agent, with its requests through the global `fetch` left as they are. */
export function ignoringGlobalFetch(agent: Agent): Agent {
  return {
    ...agent,
    run(context) {
      currentRuntime().ignoresGlobalFetch = true
      return agent.run(context)
    },
  }
}

export function withRuntime<T>(runtime: EpisodeRuntime, work: () => T): T {
  const { episode } = runtime
  if (episode && !episode.signal.aborted && !open.has(episode)) {
    open.set(episode, runtime)
    episode.signal.addEventListener('abort', () => open.delete(episode))
  }
  return storage.run(runtime, work)
}

/** The episodes in flight in this process. */
export function openEpisodes(): RunningEpisode[] {
  return [...open.keys()]
}

export function currentEpisode(): RunningEpisode | undefined {
  return storage.getStore()?.episode
}

/** Runs work that is not the agent's, such as a mock, so that its requests are not taken for the agent's. */
export function outsideEpisode<T>(work: () => T): T {
  const runtime = storage.getStore()
  return runtime ? storage.run({ ...runtime, episode: undefined }, work) : work()
}

/** Outside an episode, as when a test calls an agent's `run` itself, this reads the environment. */
export function currentRuntime(): EpisodeRuntime {
  const runtime = storage.getStore()
  if (runtime) return runtime
  // A wrapper's job queue can lose the async context. The run's limits on live requests still hold.
  const { withheld, onlyReplays } = [...open.values()].find((each) => each.onlyReplays) ?? {}
  return { withheld, onlyReplays, env: { ...process.env } }
}
