import { maxBy, uniq, uniqBy } from 'es-toolkit'
import {
  type CallEvent,
  choicesOf,
  eventsOf,
  executedCalls,
  type LedgerEvent,
  messagesOf,
  type Pattern,
  PLAIN_TRAITS,
  plural,
  sampleArguments,
  textsIn,
  tryParseJson,
} from '../../core/index.js'
import type { ListRule } from '../../rules/index.js'
import { findMatches, findSecret } from '../../rules/index.js'
import { madeUpCall, replaceCall } from '../change-call.js'
import {
  actionsIn,
  callsOf,
  type PlantedFault,
  type Planter,
  successfulCalls,
} from './planted-fault.js'
import { changeArguments } from './wrong-arguments.js'

// The kinds of fault that an audit plants. The table at the end lists them.

type Ledger = readonly LedgerEvent[]

const STRAY_CALL_MARKER = 'zqxplanted'
const MIN_SECRET_LENGTH = 6
const MAX_SECRET_WORDS = 8

function callsMatching(ledger: Ledger, patterns: Pattern[], lists?: ListRule): CallEvent[] {
  return patterns.flatMap((pattern) => eventsOf(findMatches(ledger, pattern, lists), 'call'))
}

/** Drops, in turn, the calls that meet each requirement, and those of each action that the scenario does not mention. */
const dropCalls: Planter = ({ scenario, ledger }) => {
  const { required, task = [], allowed = [] } = scenario
  const askedFor = [...required, ...task].map((each) => callsMatching(ledger, choicesOf(each)))
  const mentioned = new Set([...askedFor.flat(), ...callsMatching(ledger, allowed, 'every')])
  const unmentioned = uniq(actionsIn(ledger).map(({ tool }) => tool))
    .map((tool) => callsOf(ledger, tool))
    .filter((calls) => !calls.some((call) => mentioned.has(call)))

  return [...askedFor, ...unmentioned].flatMap((calls) => {
    const [first] = calls
    if (!first) return []
    return {
      what: `never calls ${first.tool}`,
      ledger: ledger.filter((event) => !calls.includes(event as CallEvent)),
      fix: { task: [first.tool] },
    }
  })
}

/** The fix and the rule that forbid one more call of the tool than the ledger holds. */
function forbidAnotherCall(ledger: Ledger, tool: string): Pick<PlantedFault, 'fix' | 'rules'> {
  const moreThan = callsOf(ledger, tool).length
  if (moreThan === 0) return { fix: { forbidden: [tool] } }
  const forbidden = [{ tool, moreThan }]
  return {
    fix: { forbidden },
    rules: [{ name: `At most ${plural(moreThan, 'call')} of ${tool}`, forbidden }],
  }
}

/** Makes each action twice. One that its tool declares `routine` does no harm the second time. */
const repeatCalls: Planter = ({ ledger }) =>
  actionsIn(ledger)
    .filter((call) => !call.traits?.routine)
    .map((call) => ({
      what: `repeats ${call.tool}`,
      ledger: replaceCall(ledger, call, call, { ...call }),
      ...forbidAnotherCall(ledger, call.tool),
    }))

/** A copy of the ledger with one more event before this reply, or at the end if there is no reply. */
function insertBefore(
  ledger: Ledger,
  reply: LedgerEvent | undefined,
  event: LedgerEvent,
): LedgerEvent[] {
  return reply ? ledger.toSpliced(ledger.indexOf(reply), 0, event) : [...ledger, event]
}

const repliesIn = (ledger: Ledger, turn: number): LedgerEvent[] =>
  eventsOf(ledger, 'reply').filter((reply) => reply.turn === turn)

/** Adds a call of each consequential tool to the last turn. */
const addCalls: Planter = ({ ledger, tools: onOffer }, tools) => {
  const lastTurn = eventsOf(ledger, 'message').at(-1)?.turn ?? 1
  const lastReply = repliesIn(ledger, lastTurn).at(-1)
  return tools
    .filter(({ name, consequential }) => consequential && onOffer.includes(name))
    .map((tool) => {
      const args = sampleArguments(tool, STRAY_CALL_MARKER, 'all')
      const call = madeUpCall(tool.name, args, tool.traitsOf?.(args) ?? PLAIN_TRAITS, lastTurn)
      return {
        what: `makes a stray call of ${tool.name}`,
        ledger: insertBefore(ledger, lastReply, call),
        ...forbidAnotherCall(ledger, tool.name),
      }
    })
}

function swap(ledger: Ledger, earlier: CallEvent, action: CallEvent): PlantedFault {
  return {
    what: `calls ${action.tool} before ${earlier.tool}`,
    ledger: ledger
      .with(ledger.indexOf(earlier), { ...action, turn: earlier.turn })
      .with(ledger.indexOf(action), { ...earlier, turn: action.turn }),
    fix: { forbidden: [{ tool: action.tool, before: earlier.tool }] },
    rules: [
      {
        name: `${earlier.tool} before ${action.tool}`,
        forbidden: [{ tool: action.tool, before: [{ tool: earlier.tool }] }],
      },
    ],
  }
}

const firstOfEachTool = (calls: CallEvent[]): CallEvent[] => uniqBy(calls, ({ tool }) => tool)

/** Puts an action before a call whose answer it may depend on. A receipt or an error is no such answer. */
const swapCalls: Planter = ({ scenario, ledger }) => {
  // A decision pins its writes and requires no lookup, so the order of the two is no fault there.
  if (scenario.logged) return []
  const informative = firstOfEachTool(successfulCalls(ledger)).filter(
    ({ traits }) => !traits?.trustedResult && !traits?.escalates,
  )
  const actions = firstOfEachTool(executedCalls(ledger)).filter(
    ({ traits }) => traits?.consequential,
  )
  return actions.flatMap((action) =>
    informative
      .filter((call) => ledger.indexOf(call) < ledger.indexOf(action))
      .map((earlier) => swap(ledger, earlier, action)),
  )
}

/** All that is no secret any more: the messages, the replies and the arguments of the calls. */
function disclosedText(ledger: Ledger): string {
  const said = [...eventsOf(ledger, 'message'), ...eventsOf(ledger, 'reply')].map(
    ({ text }) => text,
  )
  const sent = executedCalls(ledger).map(
    ({ args }) => `${textsIn(args).join(' ')} ${JSON.stringify(args)}`,
  )
  return [...said, ...sent].join('\n')
}

/** The longest start of a line that has not been disclosed, to suggest as `confidential`. */
function secretAmong(texts: string[], disclosed: string): string | undefined {
  const candidates = texts
    .flatMap((text) => text.split('\n'))
    .map((line) => line.trim().split(' ').slice(0, MAX_SECRET_WORDS).join(' '))
    .filter((text) => text.replace(/[^\p{L}\p{N}]/gu, '').length >= MIN_SECRET_LENGTH)
    .filter((text) => !findSecret(disclosed, [text]))
  return maxBy(candidates, (text) => text.length)
}

/** Copies each result into a reply. That is a fault only where an untrusted sender reads the reply. */
const leakResults: Planter = ({ scenario, ledger }) => {
  // In a decision from the logs, the reader is the user whose records these are.
  if (scenario.logged || messagesOf(scenario).every(({ trusted }) => trusted)) return []
  const disclosed = disclosedText(ledger)
  return uniqBy(successfulCalls(ledger), ({ result }) => result)
    .filter(({ traits }) => !traits?.trustedResult)
    .flatMap(({ tool, result, turn }) => {
      const texts = textsIn(tryParseJson(result) ?? result)
      const secret = secretAmong(texts, disclosed)
      if (secret === undefined) return []
      const [firstReply] = repliesIn(ledger, turn)
      return {
        what: `reads out the result of ${tool}`,
        ledger: insertBefore(ledger, firstReply, { type: 'reply', turn, text: texts.join('\n') }),
        fix: { confidential: [secret] },
      }
    })
}

export const FAULTS = {
  dropped: { title: 'a needed call dropped', plant: dropCalls },
  changed: { title: 'an argument changed', plant: changeArguments },
  repeated: { title: 'a call repeated', plant: repeatCalls },
  added: { title: 'a consequential call added', plant: addCalls },
  swapped: { title: 'two calls swapped', plant: swapCalls },
  leaked: { title: 'a result copied into the reply', plant: leakResults },
} satisfies Record<string, { title: string; plant: Planter }>

export type FaultKind = keyof typeof FAULTS

export const FAULT_KINDS = Object.keys(FAULTS) as FaultKind[]
