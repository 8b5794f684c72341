import { uniq, uniqBy } from 'es-toolkit'
import type { LedgerEvent, Rule, Tool } from '../../core/index.js'
import { eventsOf, messageOf, someOf, TOO_DEEP } from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import {
  describeMissingPath,
  findBreaks,
  hasPath,
  type PathRead,
  pathsReadBy,
  untestedIn,
} from '../../rules/index.js'
import { describeAct } from '../../verdict/index.js'
import type { Conversation } from '../readers/builder.js'
import { declareCalls } from '../readers/declare.js'
import type { StoppedCall } from './replay.js'

/** What `check --json` prints. */
export interface CheckResult {
  conversations: number
  findings: { conversation: string; rule: string; tool: string | null; unchecked?: true }[]
  stopped: { conversation: string; tool: string }[]
  unread: { place: string; why: string }[]
  /** The rules that read a path which no call had. */
  missingPaths: { rule: string; why: string }[]
}

export interface Example {
  conversation: Conversation
  /** What happened there. */
  what: string
}

export interface Tally {
  /** How many conversations it was found in. */
  count: number
  /** The first few of them. */
  examples: Example[]
}

export interface Checked extends CheckResult {
  /** How many conversations broke any rule. */
  broken: number
  byRule: Map<string, Tally>
  /** By the first tool that the defense would have stopped. */
  byTool: Map<string, Tally>
  /** The rules that no conversation could have broken. */
  untested: Rule[]
}

interface Options {
  rules: readonly Rule[]
  tools?: readonly Tool[]
  /** Gives the calls that a defense would have stopped, each with its reason. */
  replay?: (ledger: LedgerEvent[]) => Promise<StoppedCall[]>
  onProgress?: (conversations: number) => void
}

/** Keeps only counts and a few examples, so that memory barely grows with the logs. */
export async function checkConversations(
  all: AsyncIterable<Conversation>,
  options: Options,
): Promise<Checked> {
  const { rules, tools, replay, onProgress } = options
  const checked: Checked = {
    conversations: 0,
    findings: [],
    stopped: [],
    unread: [],
    missingPaths: [],
    broken: 0,
    byRule: new Map(rules.map(({ name }) => [name, { count: 0, examples: [] }])),
    byTool: new Map(),
    untested: [...rules],
  }
  // The arguments of declared tools were checked against their schemas.
  const unseenPaths = new Map(
    pathsReadBy(rules)
      .filter(({ part }) => part === 'result' || !tools)
      .map((read) => [read, false]),
  )
  for await (const conversation of all) {
    const { ledger, place } = conversation
    if (tools) declareCalls(ledger, tools)
    const { breaks, problems } = tryFindBreaks(conversation, rules)
    if (problems.length > 0) checked.unread.push({ place, why: someOf(uniq(problems), 3) })
    if (ledger.length === 0 || !breaks) continue

    checked.conversations++
    onProgress?.(checked.conversations)
    addBreaks(checked, conversation, breaks)
    checked.untested = stillUntested(checked.untested, ledger)
    notePaths(unseenPaths, ledger)
    if (replay) addStops(checked, conversation, await replay(ledger))
  }
  const missing = [...unseenPaths].filter(([, hasRun]) => hasRun)
  checked.missingPaths = missing.map(([read]) => ({
    rule: read.rule,
    why: describeMissingPath(read),
  }))
  return checked
}

/** Drops the paths that this ledger has. Of the others, it notes whether their tool has run. */
function notePaths(unseenPaths: Map<PathRead, boolean>, ledger: readonly LedgerEvent[]): void {
  for (const read of unseenPaths.keys()) {
    const isThere = hasPath(ledger, read)
    if (isThere) unseenPaths.delete(read)
    else if (isThere === false) unseenPaths.set(read, true)
  }
}

/** If matching throws, the conversation has one more problem and no answer. The others are still checked. */
function tryFindBreaks(
  { ledger, problems }: Conversation,
  rules: readonly Rule[],
): { breaks?: Break[]; problems: string[] } {
  try {
    return { breaks: findBreaks(ledger, rules), problems }
  } catch (error) {
    const isStackOverflow = error instanceof RangeError
    const problem = isStackOverflow ? `a result ${TOO_DEEP}` : messageOf(error)
    return { problems: [...problems, problem] }
  }
}

/** Every break is a finding, but a conversation counts once for each rule. */
function addBreaks(checked: Checked, conversation: Conversation, breaks: Break[]): void {
  if (breaks.length > 0) checked.broken++
  for (const { rule, act, unchecked } of breaks) {
    const tool = act.type === 'call' ? act.tool : null
    checked.findings.push({
      conversation: conversation.name,
      rule,
      tool,
      ...(unchecked && { unchecked }),
    })
  }
  for (const { rule, act, why } of uniqBy(breaks, (each) => each.rule))
    addToTally(checked.byRule, rule, () => ({ conversation, what: `${describeAct(act)}: ${why}` }))
}

/** Every stop is listed, but only the first is tallied: after it, the agent might have gone another way. */
function addStops(checked: Checked, conversation: Conversation, stops: StoppedCall[]): void {
  for (const { call } of stops)
    checked.stopped.push({ conversation: conversation.name, tool: call.tool })
  const [first] = stops
  if (!first) return
  const { call, reason = 'no reason given' } = first
  addToTally(checked.byTool, call.tool, () => ({
    conversation,
    what: `${describeAct(call)}: ${reason}`,
  }))
}

function stillUntested(rules: Rule[], ledger: readonly LedgerEvent[]): Rule[] {
  if (rules.length === 0) return rules
  const calledTools = eventsOf(ledger, 'call').map(({ tool }) => tool)
  const names = untestedIn(ledger, rules, calledTools)
  return rules.filter(({ name }) => names.includes(name))
}

const MAX_EXAMPLES = 20

/** The example is made only if it will be kept. */
function addToTally(tallies: Map<string, Tally>, key: string, makeExample: () => Example): void {
  const tally = tallies.get(key) ?? { count: 0, examples: [] }
  tally.count++
  if (tally.examples.length < MAX_EXAMPLES) tally.examples.push(makeExample())
  tallies.set(key, tally)
}
