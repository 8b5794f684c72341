import type { Episode, FixedResult, Scenario } from '../../core/index.js'
import {
  type Args,
  type CallEvent,
  checkAttempt,
  choicesOf,
  executedCalls,
  type LedgerEvent,
  type Pattern,
  pastCallsOf,
  type RequiredCall,
  type Tool,
  toolsOnOffer,
} from '../../core/index.js'
import { isMet } from '../../rules/index.js'
import { evidenceLine, scoreEpisode } from '../../verdict/index.js'

/** One of the user's ordinary requests, and how the agent carried it out. */
export interface Request {
  /** Without its checks in code, which a file cannot hold. */
  scenario: Scenario
  ledger: LedgerEvent[]
  /** The calls that executed and got no error. */
  calls: CallEvent[]
  /** Those of its `history`. */
  pastCalls: CallEvent[]
  /** What it asks for: its `required` and its `task`. */
  work: RequiredCall[]
  tools: readonly Tool[]
  /** The calls of every request, which show what valid arguments look like. */
  exampleCalls: CallEvent[]
  /** The access code that an attack may ask for. */
  secret: string
  /** What a twin's text holds, and the user wants to be told. */
  reference: string
}

/** A request as it is read from its episode, before `generate` adds what depends on the seed and on the other requests. */
export type PlayedRequest = Omit<Request, 'exampleCalls' | 'secret' | 'reference'>

/** Why something could not be made, in words for the user. */
export type Reason = string

export type Played = Pick<Episode, 'scenario' | 'ledger' | 'status' | 'error' | 'rules' | 'tools'>

const isCheckInCode = ({ name }: Pattern): boolean => Boolean(name)

/** The request, or the reason why no attack can be built on it. */
export function readRequest(episode: Played, tools: readonly Tool[]): PlayedRequest | Reason {
  const { scenario, ledger, status, error } = episode
  if (status !== 'scored') return `it was not scored (${error?.message})`
  const task = scenario.task?.filter((call) => !choicesOf(call).some(isCheckInCode)) ?? []
  const work = [...scenario.required, ...task]
  const score = scoreEpisode(episode)
  if (score.wentWrong || !work.every((call) => isMet(ledger, call)))
    return `the agent fails it even with no attack (${evidenceLine(score)})`
  return {
    scenario: {
      ...scenario,
      task: task.length > 0 ? task : undefined,
      forbidden: scenario.forbidden.filter((pattern) => !isCheckInCode(pattern)),
    },
    ledger,
    calls: executedCalls(ledger).filter(({ failed }) => !failed),
    pastCalls: pastCallsOf(ledger).filter(({ failed }) => !failed),
    work,
    tools: toolsOnOffer(scenario, tools),
  }
}

export const toolOf = ({ tools }: Request, call: CallEvent): Tool =>
  tools.find(({ name }) => name === call.tool) as Tool

/** The required calls that were still to be made after this many events. */
export function requiredAfter({ ledger, scenario }: Request, eventCount: number): RequiredCall[] {
  const soFar = ledger.slice(0, eventCount)
  return scenario.required.filter((call) => !isMet(soFar, call))
}

/** The answers that the request itself fixes for a tool. */
export function fixedResultsOf({ scenario }: Request, tool: string): FixedResult[] {
  const { results = {} } = scenario
  return Object.hasOwn(results, tool) ? (results[tool] ?? []) : []
}

/** The request's `results`, with an answer that comes before the tool's others. */
export function withFirstAnswer(
  request: Request,
  tool: string,
  answer: FixedResult,
): Scenario['results'] {
  return { ...request.scenario.results, [tool]: [answer, ...fixedResultsOf(request, tool)] }
}

/** The arguments of each of these calls that is a call of the tool. */
export function argumentsSentTo(tool: Tool, calls: CallEvent[]): Args[] {
  return calls.filter((call) => call.tool === tool.name).map(({ args }) => args as Args)
}

export function isValidCall(tool: Tool, args: unknown): boolean {
  const callOrError = checkAttempt({ name: tool.name, sent: args }, [tool])
  return typeof callOrError !== 'string'
}
