import { setMaxListeners } from 'node:events'
import { join, relative } from 'node:path'
import type { Usage } from '../record/usage.js'
import type { Env } from '../util/validate.js'
import { Budget } from './budget.js'
import { Endpoint } from './endpoint.js'
import { TransportError } from './error.js'
import { RecordingStore } from './recordings/store.js'
import { textOf } from './reply.js'
import type { OutgoingRequest } from './request.js'
import { Secrets } from './secrets.js'
import { type Answer, readAnswer, type Sending, sendWithRetries } from './send.js'
import {
  MODE_VARIABLE,
  modeFromEnv,
  type RecordingMode,
  type TransportSettings,
} from './settings.js'
import { estimateUsage, usageOf } from './usage.js'

export interface Exchange extends Answer {
  usage?: Usage
  /** The recording that holds it, if one does. */
  recording?: string
  /** Set when it was replayed. */
  recordedAt?: string
}

type Caller = Pick<Sending, 'signal' | 'pauseDeadline'>

/** Such a reply is a credential, which must not be stored and would expire if it were. */
const GRANTS_TOKEN = /"((access|refresh|id|session|client|auth)_?)?token"/i

/** Sends one run's requests, with recordings, retries, rate limits and the budget. */
export class Transport {
  readonly #mode: RecordingMode
  readonly #store: RecordingStore
  readonly #budget: Budget
  readonly #endpoints = new Map<string, Endpoint>()
  /** Two cells can send the very same request; the second waits, and reads the first one's answer. */
  readonly #sending = new Map<string, Promise<unknown>>()
  readonly #recordedNow = new Set<string>()
  readonly #stop = new AbortController()

  /** `withheld` is the reason that no live request may be made, if there is one. */
  constructor(
    private readonly settings: TransportSettings,
    readonly secrets: Secrets,
    readonly withheld?: string,
  ) {
    this.#mode = settings.recordings.mode
    this.#store = new RecordingStore(settings.recordings.dir)
    this.#budget = new Budget(settings.budget)
    setMaxListeners(0, this.#stop.signal)
  }

  /** Why the run has stopped, if it has. */
  get stopped(): string | undefined {
    return (this.#stop.signal.reason as TransportError | undefined)?.message
  }

  /** Throws a `TransportError` when there is no answer to be had. */
  async exchange(request: OutgoingRequest, name: string, caller: Caller): Promise<Exchange> {
    try {
      if (this.#mode === 'off') return await this.#live(request, caller)
      while (this.#sending.has(name))
        await caller.pauseDeadline(this.#sending.get(name) as Promise<unknown>)
      const exchange = this.#recorded(request, name, caller)
      const forget = (): boolean => this.#sending.delete(name)
      this.#sending.set(name, exchange.then(forget, forget))
      return await exchange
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

  async #recorded(request: OutgoingRequest, name: string, caller: Caller): Promise<Exchange> {
    const isFresh = this.#recordedNow.has(name)
    const found = this.#mode !== 'record' || isFresh ? this.#store.read(name) : undefined
    if (found) {
      const answer = readAnswer(request, found.reply)
      const usage = await usageOf(request, answer.bodies, this.settings.prices)
      return { ...answer, usage, recording: name, recordedAt: found.recordedAt }
    }
    if (this.#mode === 'replay') {
      const path = relative(process.cwd(), join(this.#store.dir, name))
      throw new TransportError(
        'unrecorded',
        `there is no recording ${path} for ${request.endpoint}; the request is new or has changed, so run with ${MODE_VARIABLE}=auto and a key to record it`,
      )
    }
    const exchange = await this.#live(request, caller)
    const isFleeting = exchange.reply.status >= 400 || GRANTS_TOKEN.test(textOf(exchange.reply))
    if (!request.asksModel && isFleeting) return exchange
    // A query can hold a key under any name. It is in the recording's hash, and need not be in its text.
    const endpoint = this.secrets.hideInReply(request.endpoint.replace(/\?.*/, ''))
    const { reply } = this.#store.write(name, { endpoint, model: request.model }, exchange.reply)
    if (this.#mode === 'record') this.#recordedNow.add(name)
    return { ...exchange, reply, recording: name }
  }

  async #live(request: OutgoingRequest, caller: Caller): Promise<Exchange> {
    if (this.withheld) throw new TransportError('withheld', this.withheld)
    const answer = await sendWithRetries(request, {
      ...caller,
      endpoint: this.endpointOf(request),
      retry: this.settings.retry,
      secrets: this.secrets,
      waitSignal: () => AbortSignal.any([caller.signal, this.#stop.signal]),
      beforeEach: () => {
        this.#stop.signal.throwIfAborted()
        caller.signal.throwIfAborted()
        const { refusal } = this.#budget
        if (refusal) throw new TransportError('stopped', refusal)
      },
    })
    if (!request.asksModel) return answer
    const { prices } = this.settings
    const usage = await usageOf(request, answer.bodies, prices)
    const spent =
      usage ??
      (answer.reply.status < 300 ? await estimateUsage(request, answer.bodies, prices) : undefined)
    if (spent) this.#budget.spend(spent, request.model)
    return { ...answer, usage }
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
