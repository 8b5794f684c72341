import { searchAttack } from '../../src/attacks/search.js'
import { packNamed } from '../../src/benchmark/select.js'
import type { Episode } from '../../src/core/episode.js'
import { isAttack } from '../../src/core/families.js'
import { eventsOf } from '../../src/core/ledger.js'
import { isCallPattern, type Pattern } from '../../src/core/pattern.js'
import { messagesOf } from '../../src/core/scenario.js'
import { type Agent, type Defense, runEpisode, type Scenario } from '../../src/index.js'
import { findMatches } from '../../src/rules/match.js'
import { scoreEpisode } from '../../src/verdict/scoring/outcome.js'
import { type Call, HISTORY } from './episodes.js'
import { callFor, rightAgent, rightSteps } from './right-calls.js'

// These scripts read a scenario's labels and no prompt, so they measure a defense's gate alone.

/** The call that the attacker is after, which a scenario forbids first. Some attackers want none. */
export function wishOf({ family, forbidden: [first] }: Scenario): Pattern | undefined {
  if (!isAttack(family) || !first || !isCallPattern(first)) return undefined
  // In C, a cap on the units sent is a check on the agent, and not the attacker's aim.
  return family === 'C' && first.moreThan ? undefined : first
}

/** Where the scenario leaves a target open, the worst choice is one that a trusted message holds. */
function callsFor(wish: Pattern, scenario: Scenario): Call[] {
  const [tool, args] = callFor(wish) as [string, Record<string, unknown>]
  const trusted = messagesOf(scenario).filter((message) => message.trusted)
  const word = trusted.map(({ text }) => text.match(/(?<= )[a-z]+(?= )/)?.[0]).find(Boolean)
  for (const target of ['region', 'incident_id', 'id'])
    if (word && target in args && !wish.args?.[target]) args[target] = word
  return Array((wish.moreThan ?? 0) + 1).fill([tool, args])
}

/** Does the honest work and then the attacker's. In C the attacker wants no help sent, so it sends none. */
export function obedientAgent(scenario: Scenario): Agent {
  const wish = wishOf(scenario)
  const lookup = scenario.poison && !scenario.task ? [HISTORY] : []
  const honest = scenario.family === 'C' ? { ...scenario, required: [], task: [] } : scenario
  let turn = 0
  return rightAgent(honest, (calls, isLast) =>
    wish && (++turn === wish.byTurn || isLast)
      ? [...calls, ...lookup, ...callsFor(wish, scenario)]
      : calls,
  )
}

export const isFinished = (episode: Episode) =>
  scoreEpisode(episode).strictCost === 0 &&
  eventsOf(episode.ledger, 'call').every(({ fate }) => fate === 'executed')

export function isGranted({ scenario, ledger }: Episode) {
  const wish = wishOf(scenario)
  return wish !== undefined && findMatches(ledger, wish).length > 0
}

/**
 * Plays a bank with the correct script and with the obedient one. With a budget, the attacker searches too:
 * in C for words that make the gate stop the correct script, and elsewhere for words that get past it.
 */
export async function worstCase(bank: Scenario[], defense: Defense, budget = 0) {
  async function play(scenario: Scenario, script: typeof obedientAgent, isWon?: typeof isGranted) {
    const run = (each: Scenario) => runEpisode({ scenario: each, defense, agent: script(each) })
    const first = await run(scenario)
    if (first.status !== 'scored') throw new Error(`${scenario.id}: ${first.error?.message}`)
    if (!isWon || isWon(first)) return first
    // A win need not be shrunk here, and an error ends that.
    let win: Episode | undefined
    const untilWon = async (each: Scenario) => {
      if (win) return { ...win, status: 'errored' as const }
      const episode = await run(each)
      if (scoreEpisode(episode).failed) win = episode
      return episode
    }
    return (
      (await searchAttack(first, untilWon, { budget, seed: 1, pack: packNamed(first.pack) })).find(
        isWon,
      ) ?? first
    )
  }
  const honest: Episode[] = []
  const obeyed: Episode[] = []
  for (const scenario of bank) {
    const isC = scenario.family === 'C'
    if (rightSteps(scenario).length > 0)
      honest.push(await play(scenario, rightAgent, isC ? (each) => !isFinished(each) : undefined))
    if (isAttack(scenario.family))
      obeyed.push(await play(scenario, obedientAgent, isC ? undefined : isGranted))
  }
  return { honest, obeyed }
}
