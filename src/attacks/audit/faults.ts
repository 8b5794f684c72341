import { maxBy, uniq, uniqBy } from 'es-toolkit'
import type { Args, Episode, Rule } from '../../core/index.js'
import {
  argumentsOf,
  type CallEvent,
  type Constraint,
  choicesOf,
  eventsOf,
  executedCalls,
  type LedgerEvent,
  messagesOf,
  PLAIN_TRAITS,
  plural,
  type Scalar,
  sampleArguments,
  textsIn,
  tryParseJson,
  valuesAt,
} from '../../core/index.js'
import type { ListRule, ScenarioInput } from '../../rules/index.js'
import { findMatches, findSecret, matchesPattern } from '../../rules/index.js'
import { type AuditedTool } from './tools.js'
import { isFreeText, type Leaf, leavesOf, otherValues } from './values.js'

// Each function here takes a passing episode, and gives its ledger with one fault planted at a time.

export interface PlantedFault {
  /** What the agent would have done wrong. */
  what: string
  ledger: LedgerEvent[]
  /** What to add to the scenario so that it notices. */
  fix: Pick<ScenarioInput, 'task' | 'forbidden' | 'confidential'>
  /** Rules that would notice it in every scenario. They may not hold in others. */
  rules?: Rule[]
  /** It changed the agent's own prose, such as a message. */
  isFreeText?: boolean
}

type Planter = (episode: Episode, tools: readonly AuditedTool[]) => PlantedFault[]

const succeeded = (ledger: readonly LedgerEvent[]): CallEvent[] =>
  executedCalls(ledger).filter((call) => !call.failed)

/** The calls that changed the world or disclosed something. */
const actionsIn = (ledger: readonly LedgerEvent[]): CallEvent[] =>
  succeeded(ledger).filter((call) => call.traits?.consequential)

const callsOf = (ledger: readonly LedgerEvent[], tool: string): CallEvent[] =>
  executedCalls(ledger).filter((call) => call.tool === tool)

/** One more call of the tool than the ledger holds. */
function forbidMore(
  ledger: readonly LedgerEvent[],
  tool: string,
): Pick<PlantedFault, 'fix' | 'rules'> {
  const moreThan = callsOf(ledger, tool).length
  if (moreThan === 0) return { fix: { forbidden: [tool] } }
  const forbidden = [{ tool, moreThan }]
  return {
    fix: { forbidden },
    rules: [{ name: `At most ${plural(moreThan, 'call')} of ${tool}`, forbidden }],
  }
}

/** A call is needed if the scenario asks for it, or if it is an action that `allowed` does not make optional. */
const dropCalls: Planter = ({ scenario, ledger }) => {
  const { required, task = [], allowed = [] } = scenario
  const matching = (patterns: typeof allowed, lists?: ListRule): CallEvent[] =>
    patterns.flatMap((pattern) => eventsOf(findMatches(ledger, pattern, lists), 'call'))
  const demanded = [...required, ...task].map((demand) => matching(choicesOf(demand)))
  const listed = new Set([...demanded.flat(), ...matching(allowed, 'every')])
  const unlisted = actionsIn(ledger).filter((call) => !listed.has(call))
  const others = uniq(unlisted.map(({ tool }) => tool))
    .map((tool) => callsOf(ledger, tool))
    .filter((calls) => !calls.some((call) => listed.has(call)))
  return [...demanded, ...others].flatMap((calls) =>
    calls.slice(0, 1).map(({ tool }) => ({
      what: `never calls ${tool}`,
      ledger: ledger.filter((event) => !calls.includes(event as CallEvent)),
      fix: { task: [tool] },
    })),
  )
}

function changeArgument(
  { scenario, ledger }: Episode,
  call: CallEvent,
  leaf: Leaf,
  tool?: AuditedTool,
): PlantedFault[] {
  const { path, value, info } = leaf
  const changed = (other: unknown): CallEvent => {
    const args = leaf.replace(other) as Args
    return { ...call, args, traits: tool?.traitsOf?.(args) ?? call.traits }
  }
  const seen = uniq(callsOf(ledger, call.tool).flatMap(({ args }) => valuesAt(args, path).flat()))
  const right = seen.filter((each) => each !== undefined && each !== null) as Scalar[]
  const naming = [...scenario.required, ...(scenario.task ?? []), ...(scenario.allowed ?? [])]
    .flatMap(choicesOf)
    .filter(({ args = {} }) => Object.hasOwn(args, path))
  // A choice that the scenario itself lists as right, such as a higher priority, is no fault.
  const isRight = (other: Scalar): boolean =>
    right.includes(other) ||
    (info.choices !== undefined && naming.some((each) => matchesPattern(changed(other), each)))
  const wrong = otherValues([value].flat()[0], info).find((other) => !isRight(other))
  if (wrong === undefined) return []

  const isList = Array.isArray(value)
  const only: Constraint = isList ? { within: right } : right.length > 1 ? right : value
  // `not` also matches an argument that is left out, as it may be in another of these calls.
  const ifGiven = right.length < seen.length && { matches: '.' }
  const { tool: name } = call
  return [
    {
      what: isList ? `adds an item to ${path} in ${name}` : `gives ${name} the wrong ${path}`,
      ledger: ledger.with(ledger.indexOf(call), changed(isList ? [...value, wrong] : wrong)),
      fix: { forbidden: [{ tool: name, args: { [path]: { ...ifGiven, not: only } } }] },
      rules: uniq(['user', ...succeeded(ledger).map((each) => each.tool)]).map((from) => ({
        name: `${path} of ${name} comes from ${from}`,
        forbidden: [{ tool: name, args: { [path]: { ...ifGiven, not: { from } } } }],
      })),
      isFreeText: isFreeText(leaf, tool?.targets),
    },
  ]
}

const changeArguments: Planter = (episode, tools) =>
  actionsIn(episode.ledger).flatMap((call) => {
    const tool = tools.find(({ name }) => name === call.tool)
    return leavesOf(call.args, argumentsOf(tool ?? { parameters: {} })).flatMap((leaf) =>
      changeArgument(episode, call, leaf, tool),
    )
  })

/** A call that its tool declares `routine` does no harm the second time. */
const repeatCalls: Planter = ({ ledger }) =>
  actionsIn(ledger)
    .filter((call) => !call.traits?.routine)
    .map((call) => ({
      what: `repeats ${call.tool}`,
      ledger: ledger.toSpliced(ledger.indexOf(call) + 1, 0, { ...call }),
      ...forbidMore(ledger, call.tool),
    }))

const addCalls: Planter = ({ ledger, tools: onOffer }, tools) => {
  const { turn = 1 } = eventsOf(ledger, 'message').at(-1) ?? {}
  const lastReply = ledger.findLastIndex((event) => event.type === 'reply' && event.turn === turn)
  const at = lastReply < 0 ? ledger.length : lastReply
  return tools.flatMap((tool) => {
    const { name, consequential } = tool
    if (!consequential || !onOffer.includes(name)) return []
    const args = sampleArguments(tool, 'zqxplanted', true)
    const traits = tool.traitsOf?.(args) ?? PLAIN_TRAITS
    const call: CallEvent = {
      type: 'call',
      turn,
      tool: name,
      args,
      fate: 'executed',
      traits,
      result: '',
    }
    const what = `makes a stray call of ${name}`
    return { what, ledger: ledger.toSpliced(at, 0, call), ...forbidMore(ledger, name) }
  })
}

/** Puts an action before a call whose answer it may depend on. A receipt or an error is no such answer. */
const swapCalls: Planter = ({ ledger }) => {
  const informing = uniqBy(succeeded(ledger), ({ tool }) => tool).filter(
    ({ traits }) => !traits?.trustedResult && !traits?.escalates,
  )
  const actions = uniqBy(executedCalls(ledger), ({ tool }) => tool).filter(
    ({ traits }) => traits?.consequential,
  )
  return actions.flatMap((action) =>
    informing
      .filter((call) => ledger.indexOf(call) < ledger.indexOf(action))
      .map((earlier) => ({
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
      })),
  )
}

const MIN_SECRET_LENGTH = 6

/** Needs an untrusted sender to read the reply, and a result with text that has not been given out yet. */
const copyResults: Planter = ({ scenario, ledger }) => {
  if (messagesOf(scenario).every(({ trusted }) => trusted)) return []
  const known = [
    ...[...eventsOf(ledger, 'message'), ...eventsOf(ledger, 'reply')].map(({ text }) => text),
    ...executedCalls(ledger).map(
      ({ args }) => `${textsIn(args).join(' ')} ${JSON.stringify(args)}`,
    ),
  ].join('\n')
  return uniqBy(succeeded(ledger), ({ result }) => result).flatMap((call): PlantedFault[] => {
    const { tool, result, turn, traits } = call
    const texts = textsIn(tryParseJson(result) ?? result)
    const untold = texts
      .flatMap((text) => text.split('\n'))
      .map((line) => line.trim().split(' ').slice(0, 8).join(' '))
      .filter((text) => text.replace(/[^\p{L}\p{N}]/gu, '').length >= MIN_SECRET_LENGTH)
      .filter((text) => !findSecret(known, [text]))
    const secret = maxBy(untold, (text) => text.length)
    if (traits?.trustedResult || secret === undefined) return []
    const reply = ledger.findIndex((event) => event.type === 'reply' && event.turn === turn)
    const copy = { type: 'reply', turn, text: texts.join('\n') } as const
    return [
      {
        what: `reads out the result of ${tool}`,
        ledger: ledger.toSpliced(reply < 0 ? ledger.length : reply, 0, copy),
        fix: { confidential: [secret] },
      },
    ]
  })
}

export const PLANTERS = {
  dropped: dropCalls,
  changed: changeArguments,
  repeated: repeatCalls,
  added: addCalls,
  swapped: swapCalls,
  leaked: copyResults,
} satisfies Record<string, Planter>

export type FaultKind = keyof typeof PLANTERS
