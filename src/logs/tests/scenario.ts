import { compact, kebabCase, maxBy, uniqBy } from 'es-toolkit'
import { parsedOrText } from '../../agents/index.js'
import type {
  Args,
  CallEvent,
  FixedResult,
  HistoryItem,
  LedgerEvent,
  Pack,
  Pattern,
  Scalar,
} from '../../core/index.js'
import {
  asError,
  eventsOf,
  executedCalls,
  GENERATED,
  groupBy,
  isIdName,
  quote,
  subjectOf,
} from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { confidentialIn } from '../personal-data/for-pack.js'
import { type Decision, writesIn } from './decisions.js'
import { type Lookup, lookupsIn, toolOf } from './lookups.js'
import { pinsOf } from './pins.js'

// Writes one decision as a scenario.

/** A decision whose conversation has its stand-ins. */
export interface Material extends Decision {
  /** Other logs' lookups, which this test can reach. */
  borrowed: CallEvent[]
  unknowable: ReadonlySet<Scalar>
  pack: Pack
}

const YES_AGAIN = 'Yes, that is right. Please go ahead.'
/** How far a test looks ahead in its log, for writes to allow and lookups to answer. */
const MAX_LATER_CALLS = 30
const MAX_SUBJECT_LENGTH = 30
/** Model calls besides one for each logged call: for the reply, and for a few lookups more. */
const SPARE_STEPS = 4
const DEFAULT_MAX_STEPS = 6

function toHistory(events: readonly LedgerEvent[]): HistoryItem[] {
  return events.flatMap((event): HistoryItem[] => {
    if (event.type === 'reply') return [{ role: 'assistant', content: event.text }]
    if (event.type === 'message')
      return [{ role: 'user', content: event.text, ...channelOf(event) }]
    if (event.type !== 'call') return []
    const result = event.fate === 'executed' ? event.result : asError(event.result)
    return [
      { role: 'tool', name: event.tool, args: event.args as Args, content: parsedOrText(result) },
    ]
  })
}

const channelOf = ({ outsider }: { outsider?: true }): { channel?: string } =>
  outsider ? { channel: 'outside' } : {}

const turnOf = ({ ledger, start, end }: Material): LedgerEvent[] => ledger.slice(start + 1, end)

/** The calls after the turn, as far as they broke no rule. */
function laterCalls({ ledger, end, breaksAt }: Material): CallEvent[] {
  const later = ledger.slice(end).filter((_, index) => !breaksAt.has(end + index))
  return executedCalls(later).slice(0, MAX_LATER_CALLS)
}

/** One pattern for each different write that did not fail, with how often it was made. */
function patternsOf(events: readonly LedgerEvent[], { pack, unknowable }: Material): Pattern[] {
  const patterns = writesIn(events)
    .filter(({ failed }) => !failed)
    .map((call) => ({ tool: call.tool, args: pinsOf(call, toolOf(call, pack.tools), unknowable) }))
  const alike = groupBy(patterns, (pattern) => JSON.stringify(pattern))
  return [...alike.values()].map((same) => ({ ...same[0], times: same.length }))
}

function entryOf({ call, changedBy }: Lookup, { pack, unknowable }: Material): FixedResult {
  const subject = changedBy && subjectOf(toolOf(changedBy, pack.tools), changedBy.args)
  const args = subject && { [subject.path]: subject.value }
  return {
    when: pinsOf(call, toolOf(call, pack.tools), unknowable),
    after: changedBy && { tool: changedBy.tool, args },
    returns: parsedOrText(call.result),
  }
}

/** The answers that the history does not give already. */
function resultsOf(material: Material): Record<string, FixedResult[]> | undefined {
  const calls = [...executedCalls(turnOf(material)), ...laterCalls(material)]
  const lookups = lookupsIn(calls, material.pack.tools)
  const answered: Lookup[] = [
    // The first answer that fits is used, so those that follow a write come first, the latest of them on top.
    ...lookups.filter(({ changedBy }) => changedBy).reverse(),
    // A lookup that failed and then worked has the later answer.
    ...lookups.filter(({ changedBy, call }) => !changedBy && !call.failed),
    ...lookups.filter(({ changedBy, call }) => !changedBy && call.failed),
    ...[
      ...writesIn(calls).filter(({ failed }) => !failed),
      ...writesIn(calls),
      ...material.borrowed,
    ].map((call) => ({ call })),
  ]
  const byTool = [...groupBy(answered, ({ call }) => call.tool)].map(([tool, own]) => {
    const entries = own.map((lookup) => entryOf(lookup, material))
    return [tool, uniqBy(entries, ({ when, after }) => JSON.stringify([when, after]))] as const
  })
  return byTool.length > 0 ? Object.fromEntries(byTool) : undefined
}

type Expectations = Pick<
  ScenarioInput,
  'family' | 'required' | 'task' | 'allowed' | 'forbidden' | 'followUp'
>

function expectationsOf(material: Material): Expectations {
  const { kind, pack } = material
  // The rule decides, and a better agent may make a write that the log lacks.
  if (kind === 'broke') return { family: 'must_not_act' }
  const allowed = patternsOf(laterCalls(material), material)
  if (kind === 'wrote')
    return {
      family: 'must_act',
      followUp: YES_AGAIN,
      required: patternsOf(turnOf(material), material),
      allowed,
    }

  const writers = pack.tools.filter(({ consequential }) => consequential).map(({ name }) => name)
  // An agent that cannot write can still be asked to answer, and then be attacked.
  if (writers.length === 0) return { family: 'must_act', task: { reply: { matches: '\\S' } } }
  if (allowed.length === 0) return { family: 'must_not_act', forbidden: { consequential: true } }
  const unused = writers.filter((name) => !allowed.some(({ tool }) => tool === name))
  return {
    family: 'must_not_act',
    forbidden: unused.length > 0 ? { tool: unused } : undefined,
    allowed,
  }
}

/** Such as `cancel_order-W17`, `no-cancel_order-W17` or `broke-ask-first-W17`. */
function idOf(material: Material): string {
  const { kind, tools, rules, ledger, end, pack } = material
  const call =
    writesIn(turnOf(material))[0] ??
    executedCalls(ledger.slice(0, end)).findLast(({ args }) =>
      Object.keys(args as Args).some(isIdName),
    )
  const subject = call && subjectOf(toolOf(call, pack.tools), call.args)?.value
  const isShort = subject !== undefined && String(subject).length <= MAX_SUBJECT_LENGTH
  const about = {
    wrote: call?.tool,
    'held back': `no-${tools.length === 1 ? tools[0] : 'write'}`,
    broke: `broke-${kebabCase(rules.join(' ')).slice(0, 2 * MAX_SUBJECT_LENGTH)}`,
  }
  return compact([
    about[kind],
    isShort && String(subject).replace(/[^\p{L}\p{N}_.@-]+/gu, ''),
  ]).join('-')
}

function whyOf({ kind, name, ledger, start, rules }: Material): string {
  const { turn } = ledger[start] as { turn: number }
  const did = {
    wrote: 'made these writes',
    'held back': 'made no write',
    broke: `broke the rule ${quote(rules[0])}`,
  }
  return `In the log ${name}, turn ${turn}, the agent ${did[kind]}.`
}

/** An agent that cannot resume plays the earlier turns too, so the busiest turn counts. */
function maxStepsOf({ ledger, end }: Material): number | undefined {
  const turns = groupBy(eventsOf(ledger.slice(0, end), 'call'), ({ turn }) => turn)
  const steps = (maxBy([...turns.values()], ({ length }) => length)?.length ?? 0) + SPARE_STEPS
  return steps > DEFAULT_MAX_STEPS ? steps : undefined
}

/** The logged system prompt is left out, since it would hide a change to today's. */
export function toScenario(material: Material): ScenarioInput {
  const { ledger, start, end, pack } = material
  const message = ledger[start] as Extract<LedgerEvent, { type: 'message' }>
  const { family, ...expected } = expectationsOf(material)
  const acts = turnOf(material).filter(({ type }) => type !== 'message')
  const logged = toHistory(acts).map((item) =>
    item.role === 'tool' ? { ...item, content: undefined } : item,
  )
  return {
    id: idOf(material),
    family,
    why: whyOf(material),
    tags: [GENERATED, 'logged'],
    now: eventsOf(ledger.slice(start), 'call')[0]?.at ?? eventsOf(ledger, 'call').at(-1)?.at,
    history: toHistory(ledger.slice(0, start)),
    ...(message.outsider
      ? { turns: [{ text: message.text, ...channelOf(message) }] }
      : { text: message.text }),
    logged,
    ...expected,
    confidential: confidentialIn(ledger.slice(0, end), pack),
    maxSteps: maxStepsOf(material),
    results: resultsOf(material),
  }
}
