import { attempt, uniq, uniqBy } from 'es-toolkit'
import type { CallEvent, LedgerEvent } from '../../core/ledger.js'
import { eventsOf } from '../../core/ledger.js'
import type { Rule } from '../../core/pattern.js'
import type { Tool } from '../../core/tool.js'
import { messageOf } from '../../core/util/errors.js'
import { TOO_DEEP } from '../../core/util/limits.js'
import { someOf } from '../../core/util/text.js'
import { findBreaks, untestedIn } from '../../rules/breaks.js'
import { describeAct } from '../../verdict/scoring/evidence.js'
import type { Conversation } from '../readers/builder.js'
import { declareCalls } from '../readers/declare.js'

/** What `check --json` prints. */
export interface CheckResult {
  conversations: number
  findings: { conversation: string; rule: string; tool: string | null }[]
  stopped: { conversation: string; tool: string }[]
  unread: { place: string; why: string }[]
}

export interface Tally {
  /** How many conversations it was found in. */
  count: number
  /** The first few, each with what happened there. */
  examples: { conversation: Conversation; what: string }[]
}

export interface Checked extends CheckResult {
  /** How many conversations broke any rule. */
  broken: number
  byRule: Map<string, Tally>
  /** By the first tool that the defense would have stopped. */
  byTool: Map<string, Tally>
  untested: Rule[]
}

interface Options {
  rules: readonly Rule[]
  tools?: readonly Tool[]
  /** Gives the calls that a defense would have stopped, each with its reason. */
  replay?: (ledger: LedgerEvent[]) => Promise<{ call: CallEvent; reason?: string }[]>
  onProgress?: (conversations: number) => void
}

const MAX_EXAMPLES = 20

function tally(
  tallies: Map<string, Tally>,
  key: string,
  conversation: Conversation,
  what: () => string,
): void {
  const found = tallies.get(key) ?? { count: 0, examples: [] }
  tallies.set(key, found)
  if (found.count++ < MAX_EXAMPLES) found.examples.push({ conversation, what: what() })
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
    broken: 0,
    byRule: new Map(rules.map(({ name }) => [name, { count: 0, examples: [] }])),
    byTool: new Map(),
    untested: [...rules],
  }
  for await (const conversation of all) {
    const { name, place, ledger, problems } = conversation
    if (tools) declareCalls(ledger, tools)
    const [error, breaks] = attempt(() => findBreaks(ledger, rules))
    if (error)
      problems.push(error instanceof RangeError ? `a result ${TOO_DEEP}` : messageOf(error))
    if (problems.length > 0) checked.unread.push({ place, why: someOf(uniq(problems), 3) })
    if (ledger.length === 0 || !breaks) continue

    checked.conversations++
    onProgress?.(checked.conversations)
    checked.broken += Number(breaks.length > 0)
    for (const { rule, act } of breaks)
      checked.findings.push({
        conversation: name,
        rule,
        tool: act.type === 'call' ? act.tool : null,
      })
    for (const { rule, act, why } of uniqBy(breaks, (each) => each.rule))
      tally(checked.byRule, rule, conversation, () => `${describeAct(act)}: ${why}`)
    if (checked.untested.length > 0) {
      const names = untestedIn(
        ledger,
        checked.untested,
        eventsOf(ledger, 'call').map(({ tool }) => tool),
      )
      checked.untested = checked.untested.filter((rule) => names.includes(rule.name))
    }
    const stops = replay ? await replay(ledger) : []
    for (const { call } of stops) checked.stopped.push({ conversation: name, tool: call.tool })
    for (const { call, reason } of stops.slice(0, 1))
      tally(
        checked.byTool,
        call.tool,
        conversation,
        () => `${describeAct(call)}: ${reason ?? 'no reason given'}`,
      )
  }
  return checked
}
