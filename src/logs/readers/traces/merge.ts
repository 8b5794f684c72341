import { sortBy, uniq } from 'es-toolkit'
import { quote, someOf } from '../../../core/index.js'
import { problemOf, unexplained } from '../builder.js'
import type { Call, Entry } from '../entry.js'
import { isCall, isProblem, problem } from '../entry.js'
import type { RunStep } from './runs.js'
import { addRuns, distinctRuns } from './runs.js'
import type { Exchange, Step } from './step.js'
import type { Item } from './timeline.js'
import { addTo, Timeline } from './timeline.js'

// Puts the spans of one conversation together, so that each call counts once.

const NO_CONTENT =
  'its spans were exported without their messages; have the tracer capture content on its spans, as with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true'
/** No real trace is this deep. It also ends a circle of parents. */
const MAX_DEPTH = 200

type ExchangeStep = Step & { exchange: Exchange }

const hasExchange = (step: Step): step is ExchangeStep => step.exchange !== undefined
const hasRun = (step: Step): step is RunStep => step.run !== undefined
const isTools = (step: Step): boolean => step.run?.isGuess === false
const isModels = ({ exchange }: Step): boolean =>
  exchange !== undefined && !exchange.isSummary && !exchange.isEmpty

/** How the spans nest. */
class Tree {
  readonly #byId = new Map<string | undefined, Step>()
  /** The spans that have a model's span below them, with no tool's between. */
  readonly aboveModel = new Set<Step>()
  /** The tools' spans, by each of their arguments. */
  readonly #byArgument = new Map<unknown, Step[]>()

  constructor(steps: Step[]) {
    for (const step of steps) if (step.id) this.#byId.set(step.id, step)
    for (const step of steps.filter(isTools))
      for (const value of Object.values(step.run?.call.args ?? {}))
        addTo(this.#byArgument, value, step)
    for (const step of steps.filter(isModels))
      for (const above of this.#upToTool(step)) this.aboveModel.add(above)
  }

  /** A span's ancestors, from its parent up to the nearest tool's span. */
  #upToTool(step: Step): Step[] {
    const ancestors: Step[] = []
    let above = this.#byId.get(step.parentId)
    while (above && ancestors.length < MAX_DEPTH) {
      ancestors.push(above)
      above = isTools(above) ? undefined : this.#byId.get(above.parentId)
    }
    return ancestors
  }

  toolAbove = (step: Step): Step | undefined => this.#upToTool(step).find(isTools)

  /** How many tools' spans it lies in. */
  depthOf(step: Step): number {
    let depth = 0
    for (
      let above = this.toolAbove(step);
      above && depth < MAX_DEPTH;
      above = this.toolAbove(above)
    )
      depth++
    return depth
  }

  /** Whether it is a sub-agent's: it lies below a tool's span, or took the tool's argument as its task while that ran. */
  isDelegated(step: ExchangeStep): boolean {
    if (this.toolAbove(step)) return true
    const task = step.exchange.sent.find(
      (entry) => entry.kind === 'words' && entry.speaker === 'user',
    )
    const givers = task?.kind === 'words' ? this.#byArgument.get(task.text) : undefined
    return givers?.some(({ start, end }) => start < step.start && step.end < end) ?? false
  }

  /** A span without content is harmless when it wraps one that has it, or is wrapped by one. */
  isCovered = (step: Step): boolean =>
    this.aboveModel.has(step) || this.#upToTool(step).some(isModels)
}

function addExchanges(steps: ExchangeStep[], tree: Tree, timeline: Timeline): void {
  const summaries: ExchangeStep[] = []
  for (const step of steps) {
    const { exchange } = step
    const isDelegated = tree.isDelegated(step)
    if (exchange.isEmpty && !exchange.isSummary && !tree.isCovered(step))
      timeline.notes.add(problem(NO_CONTENT))
    if (exchange.isSummary || tree.aboveModel.has(step)) summaries.push(step)
    else timeline.addExchange(exchange, step, { isSummary: false, skipsWords: false, isDelegated })
  }
  for (const step of summaries) {
    const skipsWords = tree.aboveModel.has(step)
    const isDelegated = tree.isDelegated(step)
    // An agent's input and output may have any shape. Its models' spans have the messages.
    const keep = (entries: Entry[]): Entry[] =>
      skipsWords && step.exchange.isSummary ? entries.filter((entry) => !isProblem(entry)) : entries
    const exchange = {
      ...step.exchange,
      sent: keep(step.exchange.sent),
      answer: keep(step.exchange.answer),
    }
    timeline.addExchange(exchange, step, { isSummary: true, skipsWords, isDelegated })
  }
}

function entriesOf(item: Item, approvals: Entry[], index: number): Entry[] {
  if (!item.call) return [item.words]
  // Its own number ties the result to the call, whatever ids the log used.
  const id = `#${index}`
  const call = { ...item.call, id }
  const own = approvals.flatMap((each) =>
    each.kind === 'approval' && item.ids.includes(each.callId ?? each.id)
      ? { ...each, callId: id }
      : [],
  )
  return item.result ? [call, ...own, { ...item.result, id }] : [call, ...own]
}

/** Every account of every call: as it was asked for, and as it ran. */
function allCalls(timeline: Timeline, steps: Step[]): Call[] {
  const placed = timeline.items.flatMap((item) =>
    item.call ? [item.call, ...item.ids.map((id) => ({ ...item.call, id }))] : [],
  )
  const asked = steps.flatMap(({ exchange }) => exchange?.answer.filter(isCall) ?? [])
  return [...placed, ...asked, ...steps.filter(isTools).flatMap(({ run }) => run?.call ?? [])]
}

function describeUnknown(steps: Step[]): string | undefined {
  const isPlumbing =
    steps.some((step) => step.isPlumbing) &&
    !steps.some((step) => step.isPlumbing === false || step.run || step.exchange)
  if (isPlumbing) return undefined
  if (steps.some(hasExchange)) return NO_CONTENT
  const names = uniq(steps.map(({ name }) => name).filter(Boolean)).map(quote)
  return `none of its spans (${someOf(names, 3)}) is a model's or a tool's in a dialect that is read`
}

export interface Merged {
  /** Empty if the trace is known to be no conversation. */
  entries: Entry[]
  otherSpans: string[]
}

export function mergeSteps(given: Step[]): Merged {
  // Starts may be cut to whole milliseconds. Of two requests, the one with the shorter history came first.
  const length = ({ exchange }: Step): number => exchange?.sent.length ?? 0
  const steps = given.toSorted(
    (left, right) =>
      left.start - right.start || length(left) - length(right) || right.end - left.end,
  )
  const tree = new Tree(steps)
  const timeline = new Timeline()
  addExchanges(steps.filter(hasExchange), tree, timeline)

  const runs = steps.filter(hasRun)
  const outerFirst = sortBy(runs.filter(isTools), [(step) => tree.depthOf(step)])
  const marked = distinctRuns(outerFirst, tree.toolAbove, timeline)
  const notRuns = addRuns([...marked, ...runs.filter((step) => !isTools(step))], timeline)
  const others = [...notRuns, ...steps.filter((step) => !step.exchange && !step.run)]

  const notes = [...timeline.notes, ...steps.flatMap((step) => step.notes)]
  const sightings = notes.filter((note) => note.kind === 'sighting')
  const problems = notes.filter(isProblem)
  if (sightings.length > 0)
    for (const each of unexplained(sightings, allCalls(timeline, steps)))
      problems.push(problemOf(each))
  const unknown = timeline.items.length === 0 && describeUnknown(steps)
  if (unknown) problems.push(problem(unknown))

  const items = timeline.items.toSorted((left, right) => left.time - right.time)
  const approvals = notes.filter((note) => note.kind === 'approval')
  const answers = approvals.filter((each) => !each.callId && each.isApproved !== undefined)
  const requests = approvals.filter((each) => !answers.includes(each))
  // What a span lacks may belong anywhere, so the problems come first.
  const entries = [
    ...problems,
    ...items.flatMap((item, index) => entriesOf(item, requests, index)),
    ...answers,
  ]
  const called = new Set(items.map(({ call }) => call?.tool))
  return {
    entries,
    otherSpans: uniq(others.map(({ name }) => name)).filter((name) => name && !called.has(name)),
  }
}
