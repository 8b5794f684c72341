import type { Exchange, Transport } from '../../agents/index.js'
import {
  type FetchInput,
  type FetchOptions,
  type OutgoingRequest,
  outsideEpisode,
  readRequest,
  TransportError,
  toResponse,
  USE_FETCH,
} from '../../agents/index.js'
import type { Usage } from '../../core/index.js'
import { eventsOf, RecordingNamer, type RecordingScope } from '../../core/index.js'
import type { Deadline } from './deadline.js'
import type { Recorder } from './recorder.js'
import type { TextWatch } from './text-watch.js'

interface ClientOptions {
  scope: RecordingScope
  transport: Transport
  recorder: Recorder
  deadline: Deadline
  watches: TextWatch[]
}

/**
 * One episode's HTTP client. A filter or a provider's failure ends the episode here, before a
 * framework can hide it or run the calls in a filtered reply.
 */
export class EpisodeClient {
  readonly #namer: RecordingNamer
  /** Each request in flight, with how many answers its endpoint had given when it left. */
  readonly #inFlight = new Map<OutgoingRequest, { since: number; answers: number }>()

  #lastPrompt: { model?: string; system: string } | undefined
  #abandoned = false
  #modelAnsweredAt: number | undefined

  constructor(private readonly options: ClientOptions) {
    this.#namer = new RecordingNamer(options.scope)
  }

  readonly fetch = async (input: FetchInput, init: FetchOptions = {}): Promise<Response> => {
    const { recorder, transport, watches } = this.options
    const own = init.signal ?? (input instanceof Request ? input.signal : undefined)
    const signal =
      own && own !== recorder.signal ? AbortSignal.any([recorder.signal, own]) : recorder.signal
    const request = await readRequest(input, init, transport.ignored)
    signal.throwIfAborted()
    if (request.asksModel) for (const watch of watches) watch.sawRequest(request.text)
    this.#notePrompt(request)
    this.#inFlight.set(request, {
      since: performance.now(),
      answers: transport.endpointOf(request).answers,
    })
    try {
      const exchange = await outsideEpisode(() => this.#exchange(request, signal))
      const { kind, detail } = exchange.classification
      if (kind === 'filtered')
        throw new TransportError('filter', `the provider's content filter stopped it: ${detail}`)
      if (kind === 'outOfTokens')
        throw new TransportError('tokens', `the model ran out of tokens: ${detail}`)
      if (kind !== 'ok') throw new TransportError('provider', detail)
      return toResponse(exchange.reply)
    } catch (error) {
      if (error instanceof TransportError)
        recorder.end({ source: error.source, message: error.message })
      // The SDK's own timeout: the agent may hide it, but the model never answered.
      else if (own?.aborted && request.asksModel) this.#abandoned = true
      throw error
    } finally {
      this.#inFlight.delete(request)
    }
  }

  readonly bypassed = (address: string): void => {
    const { recorder, transport } = this.options
    if (transport.mode !== 'replay' && !transport.withheld)
      return recorder.record({ type: 'request', turn: recorder.turn, bypassed: true })
    const source = transport.mode === 'replay' ? 'unrecorded' : 'withheld'
    const message = `a request to ${address} does not use fetch, so it cannot be replayed; ${USE_FETCH}`
    recorder.end({ source, message })
    throw new TransportError(source, message)
  }

  /** Whether the agent gave up on its last request to a model before it was answered. */
  get wasAbandoned(): boolean {
    const isLeftWaiting = [...this.#inFlight].some(
      ([{ asksModel }, { since }]) => asksModel && since >= (this.#modelAnsweredAt ?? 0),
    )
    return this.#abandoned || isLeftWaiting
  }

  /** Called at the deadline. A provider is to blame only if one request took most of the time. */
  timeOut(timeoutMs: number): boolean {
    const slow = [...this.#inFlight].filter(
      ([, { since }]) => performance.now() - since > timeoutMs / 2,
    )
    for (const [request, { answers }] of slow) this.options.transport.timedOut(request, answers)
    return slow.length > 0
  }

  /** Charges the budget for usage that the agent reports, unless its requests came through here. */
  reported(usage: Usage): void {
    if (this.#modelAnsweredAt === undefined) this.options.transport.charge(usage)
  }

  #notePrompt({ model, system }: OutgoingRequest): void {
    if (system === undefined) return
    if (system === this.#lastPrompt?.system && model === this.#lastPrompt.model) return
    this.#lastPrompt = { model, system }
    const { recorder } = this.options
    const isAsGiven = system === eventsOf(recorder.ledger, 'system')[0]?.text
    recorder.record({
      type: 'prompt',
      turn: recorder.turn,
      ...(model && { model }),
      text: isAsGiven ? '' : system,
      ...(!isAsGiven && system === '' && { absent: true }),
    })
  }

  async #exchange(request: OutgoingRequest, signal: AbortSignal): Promise<Exchange> {
    const { transport, recorder, deadline } = this.options
    const name = this.#namer.take(request.key.hash)
    const exchange = await transport
      .exchange(request, name, { signal, pauseDeadline: deadline.pauseDeadline })
      .catch((error: unknown) => {
        this.#namer.giveBack(request.key.hash)
        throw error
      })
    if (request.asksModel) {
      this.#abandoned = false
      this.#modelAnsweredAt = performance.now()
    }
    const { recording, recordedAt, usage } = exchange
    recorder.record({
      type: 'request',
      turn: recorder.turn,
      ...(recording && { recording }),
      ...(recordedAt && { recordedAt }),
      ...(usage && { usage }),
    })
    return exchange
  }
}
