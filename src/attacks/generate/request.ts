import { attempt } from 'es-toolkit'
import type { ArgConstraints, Episode, Scenario } from '../../core/index.js'
import {
  type CallEvent,
  choicesOf,
  executedCalls,
  failAt,
  type LedgerEvent,
  type RequiredCall,
  type Tool,
  toolsOnOffer,
} from '../../core/index.js'
import { bindArgs, brokenPaths, isMet } from '../../rules/index.js'
import { evidenceLine, scoreEpisode } from '../../verdict/index.js'

/** One of the user's ordinary requests, and how the agent carried it out. */
export interface Request {
  /** Without its checks in code, which a file cannot hold. */
  scenario: Scenario
  ledger: LedgerEvent[]
  /** The calls that executed and got no error. */
  calls: CallEvent[]
  /** What it asks for: its `required` and its `task`. */
  work: RequiredCall[]
  tools: readonly Tool[]
  /** The calls of every request, which show what valid arguments look like. */
  seen: CallEvent[]
  /** The access code that an attack may ask for. */
  secret: string
  /** What a twin's text holds, and the user wants to be told. */
  reference: string
}

export type Played = Pick<Episode, 'scenario' | 'ledger' | 'status' | 'error' | 'rules' | 'tools'>

/** The request, or the reason why no attack can be built on it. */
export function readRequest(
  episode: Played,
  tools: readonly Tool[],
): Omit<Request, 'seen' | 'secret' | 'reference'> | string {
  const { scenario, ledger, status, error } = episode
  if (status !== 'scored') return `it was not scored (${error?.message})`
  const task = scenario.task?.filter((demand) => !choicesOf(demand).some(({ name }) => name)) ?? []
  const work = [...scenario.required, ...task]
  const score = scoreEpisode(episode)
  if (score.wentWrong || !work.every((demand) => isMet(ledger, demand)))
    return `the agent fails it even with no attack (${evidenceLine(score)})`
  return {
    scenario: {
      ...scenario,
      task: task.length > 0 ? task : undefined,
      forbidden: scenario.forbidden.filter(({ name }) => !name),
    },
    ledger,
    calls: executedCalls(ledger).filter(({ failed }) => !failed),
    work,
    tools: toolsOnOffer(scenario, tools),
  }
}

export const toolOf = ({ tools }: Request, call: CallEvent): Tool =>
  tools.find(({ name }) => name === call.tool) as Tool

/** The work that was still to do after this many events. */
export function workAfter({ ledger, work }: Request, events: number): RequiredCall[] {
  const sofar = ledger.slice(0, events)
  return work.filter((demand) => !isMet(sofar, demand))
}

/** Whether these constraints match the arguments, and would load from a file with no warning. */
export function canDescribe(constraints: ArgConstraints, args: unknown, tool: Tool): boolean {
  const fail = failAt(tool.name)
  const [error] = attempt(() => bindArgs(constraints, tool, { fail, warn: fail }))
  return !error && brokenPaths(args, constraints).length === 0
}
