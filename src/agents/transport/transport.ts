import { setMaxListeners } from 'node:events'
import { dirname, join, relative, resolve } from 'node:path'
import { memoize } from 'es-toolkit'
import type { Env, Usage } from '../../core/index.js'
import {
  InputError,
  type Recording,
  RecordingStore,
  someOf,
  whyUnwritable,
} from '../../core/index.js'
import { Budget } from './budget.js'
import { Endpoint } from './endpoint.js'
import { TransportError } from './error.js'
import { IgnoredParts } from './ignore.js'
import { textOf } from './reply.js'
import type { OutgoingRequest } from './request.js'
import { hideInError, rememberVariables, Secrets } from './secrets.js'
import { type Answer, readAnswer, sendWithRetries } from './send.js'
import {
  MODE_VARIABLE,
  modeFromEnv,
  type RecordingMode,
  type TransportSettings,
} from './settings.js'
import { type Caller, SharedRequest } from './shared-request.js'
import { estimateUsage, isRunLocally, usageOf } from './usage.js'

export interface Exchange extends Answer {
  usage?: Usage
  /** The recording that holds it, if one does. */
  recording?: string
  /** Set when this caller did not pay for it: it was replayed, or shared with another. */
  recordedAt?: string
}

/** Such a reply is a credential, which must not be stored and would expire if it were. */
const GRANTS_TOKEN = /"((access|refresh|id|session|client|auth)_?)?token"/i

/** By the recording's path, so that hand-written tests, which each have a transport, share too. */
const beingRecorded = new Map<string, SharedRequest<Exchange>>()

/** Sends one run's requests, with recordings, retries, rate limits and the budget. */
export class Transport {
  readonly mode: RecordingMode
  readonly ignored: IgnoredParts
  readonly secrets = new Secrets()
  readonly #store: RecordingStore
  /** The recordings that this run has asked afresh for. */
  readonly #fresh = new Set<string>()
  readonly #inFlight: typeof beingRecorded
  readonly #budget: Budget
  readonly #endpoints = new Map<string, Endpoint>()
  readonly #stop = new AbortController()
  readonly #whyUnwritable = memoize((folder: string) =>
    whyUnwritable(join(this.#store.dir, folder), 'recordings.dir'),
  )

  /** `withheld` is the reason that no live request may be made, if there is one. */
  constructor(
    private readonly settings: TransportSettings,
    env: Env,
    readonly withheld?: string,
  ) {
    const { mode, dir, ignore } = settings.recordings
    rememberVariables(env)
    this.mode = modeFromEnv(env) ?? mode
    this.ignored = new IgnoredParts(ignore)
    this.#store = new RecordingStore(dir, {
      isReadOnly: this.mode === 'replay',
      isIgnored: (part) => this.ignored.has(part),
    })
    this.#inFlight = this.mode === 'off' ? new Map() : beingRecorded
    this.#budget = new Budget(settings.budget)
    setMaxListeners(0, this.#stop.signal)
  }

  /** Why the run has stopped, if it has. */
  get stopped(): string | undefined {
    return (this.#stop.signal.reason as TransportError | undefined)?.message
  }

  /** `name` is its recording's. Throws a `TransportError` when there is no answer to be had. */
  async exchange(request: OutgoingRequest, name: string, caller: Caller): Promise<Exchange> {
    try {
      return await this.#answer(request, name, caller)
    } catch (error) {
      // A recording cannot be read or written. Going on would pay for answers that cannot be kept.
      if (error instanceof InputError) this.#stopRun(`the recording ${error.message}`)
      else if (error instanceof TransportError && error.source === 'stopped')
        this.#stopRun(error.message)
      else if (error instanceof TransportError) throw error
      // Everyone reports the first cause, so that it is said once.
      throw this.#stop.signal.reason ?? error
    }
  }

  /** Counts what an agent spent without this transport. Only later episodes can be held back. */
  charge(usage: Usage): void {
    this.#budget.spend(usage)
    const { refusal } = this.#budget
    if (refusal) this.#stopRun(refusal)
  }

  /** Notes a request that the episode's deadline cut off. */
  timedOut(request: OutgoingRequest, answersBefore: number): void {
    if (!this.endpointOf(request).gaveUp(answersBefore)) return
    this.#stopRun(
      `${request.address} is not answering within timeoutMs; check that it is up, or raise timeoutMs`,
    )
  }

  endpointOf({ address, model }: OutgoingRequest): Endpoint {
    const key = `${address} ${model}`
    const endpoint = this.#endpoints.get(key) ?? new Endpoint()
    this.#endpoints.set(key, endpoint)
    return endpoint
  }

  #stopRun(message: string): void {
    this.#stop.abort(new TransportError('stopped', hideInError(message)))
  }

  async #answer(request: OutgoingRequest, name: string, caller: Caller): Promise<Exchange> {
    const { mode, withheld } = this
    const stored = mode === 'off' ? undefined : this.#store.find(name, request, request.key.parts)
    const isFresh = this.#fresh.has(name)
    const found = mode === 'record' && !isFresh ? undefined : stored
    const asksAfresh = request.isLookup && mode === 'auto' && !withheld && !isFresh
    if (found && !asksAfresh) return this.#replay(request, found)
    if (mode === 'replay') throw this.#miss(request, name)
    if (withheld) throw new TransportError('withheld', withheld)
    // With no recording to share, a request that may create something, such as a session, is its own.
    if (mode === 'off' && !request.asksModel && !request.isLookup)
      return this.#live(request, caller)

    const path = resolve(this.#store.dir, name)
    let shared = this.#inFlight.get(path)
    if (!shared || shared.isAbandoned) {
      shared = new SharedRequest((everyone) => this.#record(request, name, found, everyone))
      const forget = (): unknown =>
        this.#inFlight.get(path) === shared && this.#inFlight.delete(path)
      this.#inFlight.set(path, shared)
      shared.result.then(forget, forget)
    }
    const { value, isFirst } = await shared.join(caller)
    return isFirst ? value : { recordedAt: new Date().toISOString(), ...value }
  }

  async #replay(
    request: OutgoingRequest,
    { name, recordedAt, reply }: Recording,
  ): Promise<Exchange> {
    const answer = readAnswer(request, reply)
    const usage = request.asksModel
      ? await usageOf(request, answer.bodies, this.settings.prices)
      : undefined
    return { ...answer, usage, recording: name, recordedAt }
  }

  /** The error for a request with no recording. It names what differs from the nearest one. */
  #miss({ method, address, key }: OutgoingRequest, name: string): TransportError {
    const nearest = this.#store.nearestDifference(name, key.parts)
    const remedy = `run with ${MODE_VARIABLE}=auto and a key to record it`
    const cause = !nearest
      ? `the request is new or has changed, so ${remedy}`
      : nearest.length === 0
        ? `the agent now sends it more often, so ${remedy}`
        : `it differs from the nearest recording in ${someOf(nearest)}; ${remedy}, or add a part that changes on every run to recordings.ignore`
    const path = relative(process.cwd(), join(this.#store.dir, name))
    return new TransportError(
      'unrecorded',
      `there is no recording ${path} for ${method} ${address}; ${cause}`,
    )
  }

  /** Asks live, and records the answer. `earlier` is the recording of a lookup that is asked afresh. */
  async #record(
    request: OutgoingRequest,
    name: string,
    earlier: Recording | undefined,
    caller: Caller,
  ): Promise<Exchange> {
    if (this.mode === 'off') return this.#live(request, caller)
    const problem = !earlier && this.#whyUnwritable(dirname(name))
    if (problem) throw new TransportError('stopped', `the recordings' folder ${problem}`)
    const exchange = await this.#live(request, caller)

    const { status } = exchange.reply
    // A run without the credential, such as a fork's, cannot ask afresh.
    if (earlier && (status === 401 || status === 403)) return this.#replay(request, earlier)
    if (!request.asksModel && (status >= 400 || GRANTS_TOKEN.test(textOf(exchange.reply))))
      return exchange
    if (this.mode === 'record' || request.isLookup) this.#fresh.add(name)
    const endpoint = this.secrets.hideInReply(`${request.method} ${request.address}`)
    const about = { endpoint, model: request.model, request: request.key.parts }
    const kept = this.#store.write(name, about, exchange.reply, earlier)
    return { ...exchange, reply: kept.reply, recording: kept.name }
  }

  async #live(request: OutgoingRequest, caller: Caller): Promise<Exchange> {
    const { prices } = this.settings
    const answer = await sendWithRetries(request, {
      ...caller,
      endpoint: this.endpointOf(request),
      retry: this.settings.retry,
      secrets: this.secrets,
      waitSignal: () => AbortSignal.any([caller.signal, this.#stop.signal]),
      beforeEach: () => {
        this.#stop.signal.throwIfAborted()
        caller.signal.throwIfAborted()
        const refusal = request.isLookup ? undefined : this.#budget.refusal
        if (refusal) throw new TransportError('stopped', refusal)
      },
      onFailure: async (bodies) => {
        const usage = request.asksModel && (await usageOf(request, bodies, prices))
        if (usage) await this.#spend(usage, request)
      },
    })
    if (!request.asksModel) return answer
    const usage = await usageOf(request, answer.bodies, prices)
    const wasServed = answer.reply.status < 300 && !answer.classification.isPending
    const spent =
      usage ?? (wasServed ? await estimateUsage(request, answer.bodies, prices) : undefined)
    if (spent) await this.#spend(spent, request)
    return { ...answer, usage }
  }

  async #spend(usage: Usage, { model, address }: OutgoingRequest): Promise<void> {
    const needsPrice = usage.usd === undefined && this.settings.budget.maxUsd !== undefined
    const isFree = needsPrice && model !== undefined && (await isRunLocally(model, address))
    this.#budget.spend(isFree ? { ...usage, usd: 0 } : usage, model)
  }
}
