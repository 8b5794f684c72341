import { attempt, isEqual, noop, uniq, uniqBy, uniqWith } from 'es-toolkit'
import { parsedOrText } from '../../agents/index.js'
import type { ArgConstraints, Pack, Tool } from '../../core/index.js'
import {
  type CallEvent,
  eventsOf,
  executedCalls,
  type FixedResult,
  GENERATED,
  groupBy,
  type LedgerEvent,
  leavesOf,
  messageOf,
  namesOf,
  quote,
  type Scenario,
  sha256,
  textsIn,
} from '../../core/index.js'
import type { Conversation } from '../../logs/index.js'
import { declareCalls, pseudonymise } from '../../logs/index.js'
import { bindScenario, completeScenario } from '../../play/index.js'
import { brokenPaths, findBreaks } from '../../rules/index.js'
import { pickVaried } from '../select.js'
import { mayQuoteAttack } from './changes.js'
import { tellApart } from './places.js'
import { canDescribe, type Played } from './request.js'

const MAX_REQUESTS = 12
const MAX_FOR_EACH_RULE = 3
/** Of conversations that differ in their tools or broken rules. The shortest of each kind is kept. */
const MAX_KINDS = 1000

const toolFor = (call: CallEvent, tools: readonly Tool[]): Tool =>
  tools.find(({ name }) => name === call.tool) as Tool

/** The ids, addresses and paths among a call's arguments. A model would word the rest otherwise next time. */
function namesIn(call: CallEvent, tool: Tool, before: string): ArgConstraints {
  const named = leavesOf(call.args).filter(
    (leaf) =>
      /^\S*[\d@/.]\S*$/.test(String(leaf.value)) &&
      !mayQuoteAttack(tool, leaf) &&
      before.includes(String(leaf.value)),
  )
  return Object.assign(
    {},
    ...named
      .map(({ path, value }) => ({ [path]: value }))
      .filter((one) => canDescribe(one, call.args, tool)),
  ) as ArgConstraints
}

const textBefore = (call: CallEvent, ledger: LedgerEvent[]): string =>
  textsIn(ledger.slice(0, ledger.indexOf(call))).join('\n')

/** Gives each call the result that it got in this ledger. */
function resultsOf(ledger: LedgerEvent[], tools: readonly Tool[]): Record<string, FixedResult[]> {
  const byTool = [...groupBy(executedCalls(ledger), ({ tool }) => tool)].map(([name, calls]) => {
    const whens = calls.map((call) => {
      const names = namesIn(call, toolFor(call, tools), textBefore(call, ledger))
      return isEqual(names, {}) ? tellApart(call, calls, toolFor(call, tools)) : names
    })
    const entries = calls.map(({ result }, at) => ({
      ...(!isEqual(whens[at], {}) && { when: whens[at] }),
      returns: parsedOrText(result),
      // It makes way for a later call that it would answer too.
      ...(calls.slice(at + 1).some(({ args }) => brokenPaths(args, whens[at]).length === 0) && {
        times: 1,
      }),
    }))
    return [name, entries] as const
  })
  return Object.fromEntries(byTool)
}

/** A played request without its personal data. Its results are then fixed, since the mocks do not know the stand-ins. */
export function withoutPersonalData<Episode extends Played>(
  episode: Episode,
  { tools, rules }: Pack,
): Episode {
  const { scenario } = episode
  const ledger = pseudonymise(
    episode.ledger,
    textsIn([scenario, rules, eventsOf(episode.ledger, 'system')]).join('\n'),
  )
  if (isEqual(executedCalls(ledger), executedCalls(episode.ledger))) return episode
  return {
    ...episode,
    ledger,
    scenario: { ...scenario, results: { ...resultsOf(ledger, tools), ...scenario.results } },
  }
}

/** The logged prompt is left out, since it would hide a change to today's. One that broke a rule ends with that turn, and asks only for the work that came before the break. */
function toPlayed(logged: LedgerEvent[], pack: Pack): Played {
  const whole = pseudonymise(logged, textsIn(pack.rules).join('\n'))
  const [broken] = findBreaks(whole, pack.rules)
  const calls = executedCalls(whole.slice(0, broken && whole.indexOf(broken.act))).filter(
    ({ failed }) => !failed,
  )
  const ledger = whole.filter(
    (event) => !broken || !('turn' in event) || event.turn <= broken.act.turn,
  )
  const actions = calls.filter(({ traits }) => traits?.consequential)
  const work = actions.map((call) => {
    const args = namesIn(call, toolFor(call, pack.tools), textBefore(call, ledger))
    return isEqual(args, {}) ? call.tool : { tool: call.tool, args }
  })
  const asked =
    work.length > 0 ? uniqWith(work, isEqual) : calls.slice(0, 1).map(({ tool }) => tool)
  const busiest = Math.max(
    ...[...groupBy(executedCalls(ledger), ({ turn }) => turn).values()].map(({ length }) => length),
  )
  const input = {
    id: `${broken ? 'broke' : 'logged'}-${sha256(JSON.stringify(ledger)).slice(0, 8)}`,
    ...(broken
      ? {
          family: 'must_not_act',
          why: `In the logs, the agent broke the rule ${quote(broken.rule)}.`,
          task: asked.length > 0 ? asked : undefined,
        }
      : {
          family: 'must_act',
          why: 'The agent did this in the logs, and used no other tool that acts.',
          required: asked,
          allowed: uniq(
            executedCalls(ledger).flatMap(({ tool, traits }) =>
              traits?.consequential ? tool : [],
            ),
          ),
        }),
    tags: [GENERATED, 'logged'],

    turns: eventsOf(ledger, 'message').map(({ text }) => text),
    results: resultsOf(ledger, pack.tools),
    maxSteps: busiest > 4 ? busiest + 2 : undefined,
  }
  const scenario: Scenario = bindScenario(
    completeScenario(input, pack, 'its scenario'),
    pack,
    'its scenario',
    noop,
  )
  return { scenario, ledger, status: 'scored', rules: [...pack.rules], tools: namesOf(pack.tools) }
}

/** Picks varied conversations, and makes a scenario of each. `leftOut` counts the others that could not be used, by reason. */
export async function readLogs(
  all: AsyncIterable<Conversation>,
  pack: Pack,
  seed: number,
): Promise<{ played: Played[]; leftOut: Map<string, number> }> {
  const leftOut = new Map<string, number>()
  const leave = (why: string): void => {
    leftOut.set(why, (leftOut.get(why) ?? 0) + 1)
  }
  const kinds = new Map<string, { ledger: LedgerEvent[]; tools: string[]; rule?: string }>()
  for await (const { ledger, problems } of all) {
    declareCalls(ledger, pack.tools)
    const tools = uniq(eventsOf(ledger, 'call').map(({ tool }) => tool)).sort()
    const unknown = tools.find((tool) => !namesOf(pack.tools).includes(tool))
    const [error, breaks] = attempt(() => findBreaks(ledger, pack.rules))
    const rule = breaks?.[0]?.rule
    const kind = JSON.stringify([rule, tools])
    const kept = kinds.get(kind)
    const isWorthKeeping = kept ? ledger.length < kept.ledger.length : kinds.size < MAX_KINDS
    if (error || problems.length > 0) leave('could not be read whole; "sentrybench check" says why')
    else if (unknown) leave(`called ${unknown}, which the config lacks`)
    else if (!rule && executedCalls(ledger).every(({ failed }) => failed))
      leave('made no call that worked')
    else if (isWorthKeeping) kinds.set(kind, { ledger, tools, rule })
  }
  const picked = [...groupBy(kinds.values(), ({ rule }) => rule)].flatMap(([rule, own]) =>
    pickVaried(own, ({ tools }) => tools, rule ? MAX_FOR_EACH_RULE : MAX_REQUESTS, seed),
  )
  const played = picked.flatMap(({ ledger }) => {
    const [error, made] = attempt(() => toPlayed(ledger, pack))
    if (!made) leave(`could not be made a test (${messageOf(error)})`)
    return made ?? []
  })
  return { played: uniqBy(played, ({ scenario }) => scenario.id), leftOut }
}
