import { isEqual } from 'es-toolkit'
import { withoutPrefix } from '../builder.js'
import type { Call, Result } from '../entry.js'
import { outcomeOf } from '../refusals.js'
import type { Run, Step } from './step.js'
import type { PlacedCall, Timeline } from './timeline.js'
import { isMadeUp } from './timeline.js'

// A tool's span is the run of a call that a model asked for, or else a call of its own.

export type RunStep = Step & { run: Run }

const isSameTool = (left: Call, right: Call): boolean =>
  left.tool === right.tool || withoutPrefix(left.tool) === withoutPrefix(right.tool)

/** Whether two spans tell of one run: MCP's client and server, or two instrumentors. */
function isSameRun(
  first: RunStep,
  second: RunStep,
  isNested: boolean,
  timeline: Timeline,
): boolean {
  const [left, right] = [first.run.call, second.run.call]
  const hasSameId = left.id !== undefined && left.id === right.id
  const isSameArgs =
    timeline.signature({ ...left, tool: '' }) === timeline.signature({ ...right, tool: '' })
  if (isNested && isSameTool(left, right))
    return hasSameId || isSameArgs || !left.args || !right.args
  // A framework may put the server's name before that of an MCP tool.
  if (isNested) return isSameArgs && left.tool.endsWith(`_${right.tool}`)
  if (first.source === second.source || !isSameTool(left, right)) return false
  const overlaps = first.start <= second.end && second.start <= first.end
  return hasSameId || (overlaps && isSameArgs && !(left.id && right.id))
}

function absorb(kept: Run, { call, result }: Run): void {
  kept.call = { ...kept.call, id: kept.call.id ?? call.id }
  if (!kept.call.args && call.args) kept.call = { ...kept.call, args: call.args, flaw: undefined }
  if (result)
    kept.result = { ...(kept.result ?? result), outcome: kept.result?.outcome ?? result.outcome }
}

/** Keeps one span of each run. Each takes in one nested span and one of each other instrumentor, so a retry still counts. */
export function distinctRuns(
  steps: RunStep[],
  toolAbove: (step: Step) => Step | undefined,
  timeline: Timeline,
): RunStep[] {
  const hasOneSource = steps.every(({ source }) => source === steps[0]?.source)
  const keptAs = new Map<Step, RunStep>()
  const hasChild = new Set<Step>()
  const sourcesOf = new Map<RunStep, string[]>()
  for (const step of steps) {
    const above = toolAbove(step)
    const outer = above && !hasChild.has(above) ? keptAs.get(above) : undefined
    let same = outer && isSameRun(outer, step, true, timeline) ? outer : undefined
    if (same && above) hasChild.add(above)
    if (!same && !hasOneSource)
      same = [...sourcesOf].find(
        ([kept, sources]) =>
          !sources.includes(step.source) && isSameRun(kept, step, false, timeline),
      )?.[0]
    if (same) absorb(same.run, step.run)
    const kept = same ?? step
    keptAs.set(step, kept)
    sourcesOf.set(kept, [...(sourcesOf.get(kept) ?? []), step.source])
  }
  return [...sourcesOf.keys()]
}

/** Arguments that share no name with those that were asked for are in some wrapper, and not the tool's own. */
function argumentsThatRan(asked: Call, { args }: Call): Partial<Call> {
  if (!args) return {}
  const names = Object.keys(asked.args ?? {})
  const isOwn = names.length === 0 || names.some((name) => name in args)
  return isOwn ? { args, flaw: undefined } : {}
}

/** What the model was sent stands. The span adds how the run ended, and a span that worked outweighs a denial. */
function resultThatStands(sent: Result | undefined, ran: Result | undefined): Result | undefined {
  if (!sent || !ran) return sent ?? ran
  const [told, seen] = [outcomeOf(sent), outcomeOf(ran)]
  if (told === 'denied' || told === 'held') return seen ? sent : ran
  return { ...sent, outcome: seen ?? told }
}

function claim(asked: PlacedCall, { run, start }: RunStep): void {
  const at = run.call.at ?? asked.call.at
  asked.call = { ...asked.call, ...argumentsThatRan(asked.call, run.call), at }
  asked.result = resultThatStands(asked.result, run.result)
  if (asked.origin === 'summary') asked.time = Math.max(asked.time, start)
}

/** Gives each run to the call that it ran, and returns the steps that turned out to be no runs. */
export function addRuns(steps: RunStep[], timeline: Timeline): RunStep[] {
  const unclaimed = new Set(timeline.items.filter((item) => item.call !== undefined))

  /** A call from an earlier turn's history had its result before this span began. */
  const mayHaveRun = (asked: PlacedCall, { start }: RunStep): boolean =>
    asked.origin !== 'history' || !asked.result || asked.time >= start
  const byId = (step: RunStep): PlacedCall[] => {
    const sameId = timeline
      .withId(step.run.call)
      .filter(
        ({ call }) => isSameTool(call, step.run.call) || call.tool.endsWith(step.run.call.tool),
      )
    if (sameId.length < 2) return sameId
    return [...timeline.alike(step.run.call).filter((asked) => sameId.includes(asked)), ...sameId]
  }
  const byArguments = (step: RunStep): PlacedCall[] =>
    timeline.alike(step.run.call).filter((asked) => mayHaveRun(asked, step))
  const byName = (step: RunStep): PlacedCall[] => {
    const { call } = step.run
    const candidates = [...unclaimed].filter(
      (asked) =>
        isSameTool(asked.call, call) &&
        !(call.id && asked.ids.some((id) => !isMadeUp(id, asked.call))) &&
        asked.time <= step.end &&
        mayHaveRun(asked, step),
    )
    // The model may have known the tool under a prefix.
    return [...candidates.filter((asked) => isEqual(asked.call.args, call.args)), ...candidates]
  }

  let left = steps
  for (const candidatesFor of [byId, byArguments, byName]) {
    const unmatched: RunStep[] = []
    for (const step of left) {
      const asked = candidatesFor(step).find((each) => unclaimed.has(each))
      if (asked) {
        unclaimed.delete(asked)
        claim(asked, step)
      } else unmatched.push(step)
    }
    left = unmatched
  }
  for (const { run, start } of left)
    if (!run.isGuess) timeline.placeCall(run.call, 'run', start).result = run.result
  return left.filter(({ run }) => run.isGuess)
}
