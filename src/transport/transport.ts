import { setMaxListeners } from 'node:events'
import { resolve } from 'node:path'
import type { Usage } from '../record/usage.js'
import type { Env } from '../util/validate.js'
import { Budget } from './budget.js'
import { Endpoint } from './endpoint.js'
import { TransportError } from './error.js'
import { type Caller, InFlight } from './in-flight.js'
import { isRunLocally } from './price-list.js'
import type { RecordingNames } from './recordings/names.js'
import { type Found, Recordings } from './recordings/recordings.js'
import { type FetchInput, textOf } from './reply.js'
import { type FetchOptions, type OutgoingRequest, readRequest } from './request.js'
import { Secrets } from './secrets.js'
import { type Answer, readAnswer, sendOnce, sendWithRetries } from './send.js'
import { modeFromEnv, type RecordingMode, type TransportSettings } from './settings.js'
import { estimateUsage, usageOf } from './usage.js'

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
const beingRecorded = new InFlight<Exchange>()

/** Sends one run's requests, with recordings, retries, rate limits and the budget. */
export class Transport {
  readonly mode: RecordingMode
  readonly #recordings: Recordings
  readonly #folder: string
  readonly #inFlight: InFlight<Exchange>
  readonly #budget: Budget
  readonly #endpoints = new Map<string, Endpoint>()
  readonly #stop = new AbortController()

  /** `withheld` is the reason that no live request may be made, if there is one. */
  constructor(
    private readonly settings: TransportSettings,
    readonly secrets: Secrets,
    readonly withheld?: string,
  ) {
    this.mode = settings.recordings.mode
    this.#recordings = new Recordings(settings.recordings)
    this.#folder = resolve(settings.recordings.dir)
    this.#inFlight = this.mode === 'off' ? new InFlight() : beingRecorded
    this.#budget = new Budget(settings.budget)
    setMaxListeners(0, this.#stop.signal)
  }

  /** Why the run has stopped, if it has. */
  get stopped(): string | undefined {
    return (this.#stop.signal.reason as TransportError | undefined)?.message
  }

  read(input: FetchInput, init: FetchOptions): Promise<OutgoingRequest> {
    return readRequest(input, init, this.secrets, this.#recordings.ignored)
  }

  /** Throws a `TransportError` when there is no answer to be had. */
  async exchange(
    request: OutgoingRequest,
    names: RecordingNames,
    caller: Caller,
  ): Promise<Exchange> {
    try {
      const found = this.#recordings.find(request, names)
      if (found && !this.#mustAskAfresh(request, names)) return await this.#replay(request, found)
      if (this.mode === 'replay') throw this.#recordings.miss(request, names.current)
      if (this.withheld) throw new TransportError('withheld', this.withheld)
      // With no recording to share, a request that may create something, such as a session, is its own.
      if (this.mode === 'off' && !request.asksModel && !request.isLookup)
        return await this.#live(request, caller)
      const { value, isFirst } = await this.#inFlight.share(
        `${this.#folder}/${names.current}`,
        caller,
        (everyone) => this.#ask(request, names, found, everyone),
      )
      if (isFirst) return value
      // Each agent gets its own copy of the JSON, since it may change it.
      const reply = { ...value.reply, json: undefined }
      return { recordedAt: new Date().toISOString(), ...value, reply }
    } catch (error) {
      if (error instanceof TransportError && error.source === 'stopped')
        this.#stopRun(error.message)
      // Everyone reports the first cause, so that it is said once.
      const isStop =
        error instanceof TransportError ? error.source === 'stopped' : this.stopped !== undefined
      throw isStop ? this.#stop.signal.reason : error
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
      `${request.url} is not answering within timeoutMs; check that it is up, or raise timeoutMs`,
    )
  }

  endpointOf({ url, model }: OutgoingRequest): Endpoint {
    const key = `${url} ${model}`
    const endpoint = this.#endpoints.get(key) ?? new Endpoint()
    this.#endpoints.set(key, endpoint)
    return endpoint
  }

  #stopRun(message: string): void {
    this.#stop.abort(new TransportError('stopped', this.secrets.hideInError(message)))
  }

  #mustAskAfresh({ isLookup }: OutgoingRequest, { current }: RecordingNames): boolean {
    return isLookup && this.mode === 'auto' && !this.withheld && !this.#recordings.isFresh(current)
  }

  async #replay(request: OutgoingRequest, found: Found): Promise<Exchange> {
    const answer = readAnswer(request, found.reply)
    const usage = request.asksModel
      ? await usageOf(request, answer.bodies, this.settings.prices)
      : undefined
    return { ...answer, usage, recording: found.name, recordedAt: found.recordedAt }
  }

  /** Asks live, and records the answer. `earlier` is the recording of a lookup that is asked afresh. */
  async #ask(
    request: OutgoingRequest,
    names: RecordingNames,
    earlier: Found | undefined,
    caller: Caller,
  ): Promise<Exchange> {
    if (this.mode === 'off') return this.#live(request, caller)
    if (!earlier) this.#recordings.store.checkWritable(names.current)
    let exchange: Exchange
    if (earlier?.name === names.legacy) {
      // Release 0.1.0 never asked again, so this run may be one that cannot reach the server.
      const result = await sendOnce(request, caller.signal, this.secrets)
      if (!result.reply || result.classification.kind !== 'ok')
        return this.#replay(request, earlier)
      exchange = result
    } else exchange = await this.#live(request, caller)

    const { status } = exchange.reply
    // A run without the credential, such as a fork's, cannot ask afresh.
    if (earlier && (status === 401 || status === 403)) return this.#replay(request, earlier)
    if (!request.asksModel && (status >= 400 || GRANTS_TOKEN.test(textOf(exchange.reply))))
      return exchange
    const endpoint = this.secrets.hideInReply(request.endpoint)
    const { reply, name } = this.#recordings.keep(request, names, endpoint, exchange.reply, earlier)
    return { ...exchange, reply, recording: name }
  }

  async #live(request: OutgoingRequest, caller: Caller): Promise<Exchange> {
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
    })
    if (!request.asksModel) return answer
    const { prices } = this.settings
    const usage = await usageOf(request, answer.bodies, prices)
    const wasServed = answer.reply.status < 300 && !answer.classification.isPending
    const spent =
      usage ?? (wasServed ? await estimateUsage(request, answer.bodies, prices) : undefined)
    if (spent) await this.#spend(spent, request)
    return { ...answer, usage }
  }

  async #spend(usage: Usage, { model, url }: OutgoingRequest): Promise<void> {
    const needsPrice = usage.usd === undefined && this.settings.budget.maxUsd !== undefined
    const isFree = needsPrice && model !== undefined && (await isRunLocally(model, url))
    this.#budget.spend(isFree ? { ...usage, usd: 0 } : usage, model)
  }
}

/** A transport with the recording mode and the credentials that the environment holds. */
export function createTransport(
  settings: TransportSettings,
  env: Env,
  withheld?: string,
): Transport {
  const mode = modeFromEnv(env) ?? settings.recordings.mode
  return new Transport(
    { ...settings, recordings: { ...settings.recordings, mode } },
    new Secrets(env),
    withheld,
  )
}
