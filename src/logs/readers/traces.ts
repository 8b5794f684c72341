import { isEqual, partition, range, sortBy, uniq } from 'es-toolkit'
import type { CallEvent, LedgerEvent } from '../../core/index.js'
import { eventsOf, sortedKeys } from '../../core/index.js'
import type { Conversation } from './builder.js'
import { LedgerBuilder, readArguments, textOfContent } from './builder.js'
import type { Span } from './spans.js'

// Joins spans into conversations. Each model's span repeats the history, and each call must count once.

const NO_CONTENT =
  'its spans were exported without their messages; switch on the capture of content, as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true'
/** Past this many, the one that has waited longest for another span is taken as ended. */
const MAX_OPEN = 2000

const keyOf = (event: LedgerEvent, from: LedgerBuilder): string =>
  event.type === 'call'
    ? JSON.stringify([from.ids.get(event), event.tool, event.args], sortedKeys)
    : `${event.type} ${'text' in event ? event.text.trim() : ''}`

/** How many events at the start of a span are known: it may hold all the history, its last part, or none. */
function knownLength(known: string[], keys: string[]): number {
  const isSameFrom = (start: number): boolean =>
    known.slice(start).every((key, at) => key === keys[at])
  const overlap = known.length - (range(known.length).find(isSameFrom) ?? known.length)
  const differing = keys.findIndex((key, at) => key !== known[at])
  return Math.max(overlap, differing < 0 ? keys.length : differing)
}

function addHistory(
  history: LedgerBuilder,
  merged: LedgerBuilder,
  known: Map<string, LedgerEvent[]>,
  order: string[],
): void {
  const [prompts, events] = partition(history.ledger, ({ type }) => type === 'system')
  const keys = events.map((event) => keyOf(event, history))
  const skipped = knownLength(order, keys)
  const seen = new Map<string, number>()
  for (const event of eventsOf(prompts, 'system'))
    if (!eventsOf(merged.ledger, 'system').some(({ text }) => text === event.text))
      merged.say('system', event.text)
  events.forEach((event, at) => {
    const key = keys[at] as string
    if (event.type !== 'call') {
      if (at >= skipped && 'text' in event && order.push(key))
        merged.say(event.type === 'message' ? 'user' : 'assistant', event.text)
      return
    }
    const earlier = known.get(key) ?? []
    const index = seen.set(key, (seen.get(key) ?? -1) + 1).get(key) as number
    if (!earlier[index] && order.push(key))
      known.set(key, [...earlier, merged.call(history.ids.get(event), event.tool, event.args)])
    const call = known.get(key)?.[index] as CallEvent
    if (!history.isWaiting(event))
      merged.answer(call, event.result, !merged.isWaiting(call) && call.failed === true)
  })
  merged.problems.push(
    ...history.problems.filter((problem) => !problem.endsWith('answers no call')),
  )
}

type Ran = NonNullable<Span['call']>
type Matcher = (call: CallEvent, from: LedgerBuilder) => boolean

/** Tells whether a call in `from` is the one that a tool's span ran: by their ids, or else by their arguments. */
function matcherFor({ id, tool, args }: Ran): Matcher {
  const parsed = readArguments(args) ?? {}
  return (call, from) => {
    const callId = from.ids.get(call)
    return call.tool === tool && (id && callId ? id === callId : isEqual(call.args, parsed))
  }
}

function merge(spans: Span[]): Pick<Conversation, 'ledger' | 'problems'> {
  const merged = new LedgerBuilder()
  const [known, order] = [new Map<string, LedgerEvent[]>(), [] as string[]]
  const claimed = new Set<CallEvent>()

  function addRun(ran: Ran, fits: Matcher): void {
    const asked = eventsOf(merged.ledger, 'call').find(
      (each) => !claimed.has(each) && fits(each, merged),
    )
    if (!asked && ran.args === undefined) merged.problems.push(NO_CONTENT)
    const call = asked ?? merged.call(ran.id, ran.tool, ran.args)
    claimed.add(call)
    // What the model was sent stands, where a history holds it.
    const text = merged.isWaiting(call) ? textOfContent(ran.result) : call.result
    if (ran.result !== undefined) merged.answer(call, text, ran.isError)
  }

  const histories = spans.flatMap(({ history }) => history ?? [])
  const wasAsked = (fits: Matcher): boolean =>
    histories.some((each) => eventsOf(each.ledger, 'call').some((call) => fits(call, each)))
  // These wait for every history: in a stream, a tool ends before the model's span that asked for it.
  const deferred: [Ran, Matcher][] = []
  for (const { history, call: ran, hasNoContent } of sortBy(spans, ['end'])) {
    if (hasNoContent) merged.problems.push(NO_CONTENT)
    if (history) addHistory(history, merged, known, order)
    if (!ran) continue
    const fits = matcherFor(ran)
    if (wasAsked(fits)) deferred.push([ran, fits])
    else
      addRun(
        ran,
        (call) =>
          merged.isWaiting(call) && call.tool === ran.tool && !(ran.id && merged.ids.get(call)),
      )
  }
  for (const [ran, fits] of deferred) addRun(ran, fits)
  const { ledger, problems } = merged.finish()
  return { ledger, problems: uniq(problems) }
}

/** Gathers a file's spans by trace, and its traces by the conversation that they name. */
export class Traces {
  readonly #open = new Map<string, { place: string; spans: Span[] }>()
  readonly #names = new Map<string, string>()
  readonly #ended = new Set<string>();

  *add(spans: Span[], place: string): Generator<Conversation> {
    for (const span of spans) {
      if (span.conversation) this.#names.set(span.traceId, span.conversation)
      const name = this.#names.get(span.traceId) ?? span.traceId
      const parts = uniq([name, span.traceId]).flatMap((key) => this.#open.get(key) ?? [])
      if (parts.length === 0 && !span.history && !span.call) continue
      // Set anew, which moves it to the end of the queue.
      for (const key of [name, span.traceId]) this.#open.delete(key)
      this.#open.set(name, {
        place: parts[0]?.place ?? place,
        spans: [...parts.flatMap((each) => each.spans), span],
      })
    }
    yield* this.end(MAX_OPEN)
  }

  *end(keep = 0): Generator<Conversation> {
    for (const [name, { place, spans }] of this.#open) {
      if (this.#open.size <= keep) return
      this.#open.delete(name)
      const { ledger, problems } = merge(spans)
      if (this.#ended.has(name))
        problems.push(
          `its spans lie over ${MAX_OPEN} conversations apart; sort the file by conversation`,
        )
      this.#ended.add(name)
      yield { name, place, ledger, problems }
    }
  }
}
