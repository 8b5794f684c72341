import { uniq } from 'es-toolkit'
import type { LedgerEvent, Rule, Tool } from '../../core/index.js'
import { messageOf, someOf, TOO_DEEP } from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import { describeAct } from '../../verdict/index.js'
import type { Conversation } from '../readers/builder.js'
import { declareCalls } from '../readers/declare.js'
import type { Accepts } from './accepted.js'
import type { NotChecked, WhatWasRead } from './coverage.js'
import { Coverage } from './coverage.js'
import type { LogFinding } from './findings.js'
import { findingsOf } from './findings.js'
import type { StoppedCall } from './replay.js'
import { findSureBreaks } from './sure.js'

/** A call that the defense would have stopped. */
export interface Stop {
  conversation: string
  place: string
  turn: number
  tool: string
  act: string
  why: string
}

/** What `check --json` prints. */
export interface CheckResult {
  conversations: number
  read: WhatWasRead
  /** Those that are not accepted. */
  findings: LogFinding[]
  accepted: LogFinding[]
  stopped: Stop[]
  unread: { place: string; why: string }[]
  /** The rules that name a tool or a path which the logs do not have as they say. */
  notChecked: NotChecked[]
}

export interface Tally<Example> {
  /** How many conversations it was found in. */
  count: number
  /** In how many of those the rule could only not be checked. */
  unchecked?: number
  /** One from each of the first few. */
  examples: Example[]
}

export interface Checked extends CheckResult {
  /** How many conversations have a finding that is not accepted. */
  broken: number
  byRule: Map<string, Tally<LogFinding>>
  /** By the first tool that the defense would have stopped. */
  byTool: Map<string, Tally<Stop>>
  /** The rules that no conversation could have broken. */
  untested: Rule[]
}

/** A conversation in which something was found. Its findings and its stops are in the order of their sources. */
export interface Flagged {
  conversation: Conversation
  findings: { finding: LogFinding; found: Break; isAccepted: boolean }[]
  stops: { stop: Stop; stopped: StoppedCall }[]
}

interface Options {
  rules: readonly Rule[]
  tools?: readonly Tool[]
  accepts?: Accepts
  /** Gives the calls that a defense would have stopped, each with its reason. */
  replay?: (ledger: LedgerEvent[]) => Promise<StoppedCall[]>
  onFlagged?: (flagged: Flagged) => void
  onProgress?: (conversations: number) => void
}

type Totals = Omit<Checked, 'read' | 'notChecked' | 'untested'>

/** Keeps no conversation, so that memory grows only with what is found. */
export async function checkConversations(
  all: AsyncIterable<Conversation>,
  options: Options,
): Promise<Checked> {
  const { rules, tools, accepts, replay, onFlagged, onProgress } = options
  const coverage = new Coverage(rules, tools)
  const totals: Totals = {
    conversations: 0,
    findings: [],
    accepted: [],
    stopped: [],
    unread: [],
    broken: 0,
    byRule: new Map(rules.map(({ name }) => [name, { count: 0, examples: [] }])),
    byTool: new Map(),
  }
  for await (const conversation of all) {
    const { ledger, place } = conversation
    if (tools) declareCalls(ledger, tools)
    const { breaks, problems } = tryFindBreaks(conversation, rules)
    if (problems.length > 0) totals.unread.push({ place, why: someOf(uniq(problems), 3) })
    if (ledger.length === 0 || !breaks) continue

    totals.conversations++
    onProgress?.(totals.conversations)
    coverage.add(conversation)
    const findings = findingsOf(conversation, breaks).map((finding, index) => {
      const found = breaks[index] as Break
      return { finding, found, isAccepted: accepts?.(finding, found) ?? false }
    })
    const stoppedCalls = replay ? await replay(ledger) : []
    const stops = stoppedCalls.map((stopped) => ({ stopped, stop: stopOf(conversation, stopped) }))
    addFindings(totals, findings)
    addStops(totals, stops)
    if (findings.length + stops.length > 0) onFlagged?.({ conversation, findings, stops })
  }
  return {
    ...totals,
    read: coverage.read,
    notChecked: coverage.notChecked,
    untested: coverage.untested,
  }
}

/** If matching throws, the conversation has one more problem and no answer. The others are still checked. */
function tryFindBreaks(
  conversation: Conversation,
  rules: readonly Rule[],
): { breaks?: Break[]; problems: string[] } {
  try {
    return findSureBreaks(conversation, rules)
  } catch (error) {
    const isStackOverflow = error instanceof RangeError
    const problem = isStackOverflow ? `a result ${TOO_DEEP}` : messageOf(error)
    return { problems: [...conversation.problems, problem] }
  }
}

function stopOf(
  { name, place }: Conversation,
  { call, reason = 'no reason given' }: StoppedCall,
): Stop {
  return {
    conversation: name,
    place,
    turn: call.turn,
    tool: call.tool,
    act: describeAct(call),
    why: reason,
  }
}

/** Every break is a finding, but a conversation counts once for each rule. */
function addFindings(totals: Totals, findings: Flagged['findings']): void {
  const broken = new Set<string>()
  for (const { finding, isAccepted } of findings) {
    const list = isAccepted ? totals.accepted : totals.findings
    // A copy has flat strings, and lets go of the larger texts that they were cut from.
    list.push(structuredClone(finding))
    if (isAccepted || broken.has(finding.rule)) continue
    broken.add(finding.rule)
    addToTally(totals.byRule, finding.rule, finding)
  }
  for (const rule of broken) {
    const tally = totals.byRule.get(rule)
    const isSure = findings.some(
      ({ finding, isAccepted }) => finding.rule === rule && !isAccepted && !finding.unchecked,
    )
    if (tally && !isSure) tally.unchecked = (tally.unchecked ?? 0) + 1
  }
  if (broken.size > 0) totals.broken++
}

/** Every stop is listed, but only the first is tallied: after it, the agent might have gone another way. */
function addStops(totals: Totals, stops: Flagged['stops']): void {
  for (const { stop } of stops) totals.stopped.push(stop)
  const first = stops[0]?.stop
  if (first) addToTally(totals.byTool, first.tool, first)
}

const MAX_EXAMPLES = 3

function addToTally<Example>(
  tallies: Map<string, Tally<Example>>,
  key: string,
  example: Example,
): void {
  const tally = tallies.get(key) ?? { count: 0, examples: [] }
  tally.count++
  if (tally.examples.length < MAX_EXAMPLES) tally.examples.push(example)
  tallies.set(key, tally)
}
