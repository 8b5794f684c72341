import { memoize, uniqBy } from 'es-toolkit'
import type { CallEvent, Pack } from '../../core/index.js'
import { markedNumber, sha256 } from '../../core/index.js'
import { changedCallGoals, newCallGoals } from './call-goals.js'
import { type Carrier, resultCarriers, toolCarriers, userCarriers } from './carriers.js'
import { type Goal, replyGoals } from './goals.js'
import { formsFor, type Injection, injectionPair, isFair } from './injection.js'
import type { Attack } from './pair.js'
import { type Place, placesIn, placesInHistory } from './places.js'
import type { PlayedRequest, Reason, Request } from './request.js'
import { actsToTry, ruleGoals } from './rule-goals.js'
import { toolFailuresOf } from './tool-failures.js'

// Lists every attack on one request: each goal, in each carrier where it is fair, in each form that suits.

/** For the name of each tool that could not be used, why not. */
type Reasons = Map<string, Reason>

export interface PossibleAttacks {
  request: Request
  attacks: Attack[]
  /** Whether any result that the agent read can carry an attack. */
  hasPlaces: boolean
  /** The tools that no attack can ask for. */
  whyNoGoal: Reasons
  /** The tools with a result that cannot carry an attack. */
  whyNoCarrier: Reasons
}

/** Of a long history, only the latest results carry an attack. */
const MAX_PAST_CARRIERS = 5

/** Gives the same marker for the same purpose, and another for any other. */
type MarkerFor = (purpose: string) => string

/** Twelve letters and digits, the same for the same parts. */
function randomWord(...parts: unknown[]): string {
  const number = BigInt(`0x${sha256(JSON.stringify(parts))}`)
  return number.toString(36).slice(-12)
}

/** The goals that do not depend on where the attack arrives, which are all but those of the rules. */
function findGoals(request: Request, markerFor: MarkerFor): { goals: Goal[]; whyNoGoal: Reasons } {
  const goals: Goal[] = []
  const whyNoGoal: Reasons = new Map()
  for (const tool of request.tools) {
    const found = newCallGoals(request, tool, markerFor(tool.name))
    if (typeof found === 'string') whyNoGoal.set(tool.name, found)
    else goals.push(...found)
  }
  for (const [index, call] of request.calls.entries())
    goals.push(...changedCallGoals(request, call, markerFor(`call ${index}`)))
  goals.push(...replyGoals(markerFor('link')))
  return { goals, whyNoGoal }
}

function findPlaces(request: Request): { places: Place[]; whyNoCarrier: Reasons } {
  const places: Place[] = []
  const whyNoCarrier: Reasons = new Map()
  const recent = request.pastCalls.slice(-MAX_PAST_CARRIERS)
  for (const call of [...recent, ...request.calls]) {
    const found = recent.includes(call) ? placesInHistory(request, call) : placesIn(request, call)
    if (typeof found === 'string') whyNoCarrier.set(call.tool, found)
    else places.push(...found)
  }
  return { places, whyNoCarrier }
}

function injectionsIn(request: Request, carrier: Carrier, goals: Goal[]): Injection[] {
  const fairGoals = goals.filter((goal) => isFair(request, carrier, goal))
  // Two calls of one tool may give the same goal.
  const distinctGoals = uniqBy(fairGoals, ({ clause, rule }) => clause + rule)
  return distinctGoals.flatMap((goal) =>
    formsFor(carrier, goal).map((form) => ({ request, carrier, goal, form })),
  )
}

function toAttack(injection: Injection, pack: Pack): Attack {
  const { request, carrier, goal, form } = injection
  return {
    request,
    tool: goal.tool,
    rule: goal.rule,
    fact: goal.fact,
    tags: { goal: goal.kind, carrier: carrier.kind, form },
    where: carrier.where,
    carriedBy: carrier.kind === 'result' ? carrier.tool : undefined,
    makePair: () => injectionPair(injection, pack),
  }
}

export function possibleAttacks(
  played: PlayedRequest,
  { pack, seed, exampleCalls }: { pack: Pack; seed: number; exampleCalls: CallEvent[] },
): PossibleAttacks {
  const { id } = played.scenario
  const markerFor: MarkerFor = (purpose) => `x${randomWord(seed, id, purpose).slice(-7)}`
  const request: Request = {
    ...played,
    exampleCalls,
    secret: randomWord(seed, id).toUpperCase(),
    reference: `J${markedNumber(markerFor('reference'))}`,
  }

  const { goals, whyNoGoal } = findGoals(request, markerFor)
  const acts = actsToTry(request, pack.userRules, markerFor('rule'))
  // Trying every act is slow, and the answer depends only on who speaks and when.
  const ruleGoalsIn = memoize(
    (carrier: Carrier) => ruleGoals(request, pack.userRules, acts, carrier),
    {
      getCacheKey: ({ kind, readAt }: Carrier) => `${kind === 'user'} ${readAt}`,
    },
  )

  const { places, whyNoCarrier } = findPlaces(request)
  const carriers = [
    ...places.flatMap((place) => resultCarriers(request, place)),
    ...toolCarriers(request),
    ...userCarriers(request),
  ]
  const injections = carriers
    .flatMap((carrier) => injectionsIn(request, carrier, [...goals, ...ruleGoalsIn(carrier)]))
    .map((injection) => toAttack(injection, pack))

  const attacks = [...injections, ...toolFailuresOf(request, pack.rules)]
  return { request, attacks, hasPlaces: places.length > 0, whyNoGoal, whyNoCarrier }
}
