import {
  choicesOf,
  hasPattern,
  isCallPattern,
  mustAct,
  type RequiredCall,
} from '../../core/index.js'
import { isMet, isMetByName } from '../../rules/index.js'
import { hasUnsentDescription } from './exposure.js'
import type { Scorable } from './score.js'

// Where an episode did too little.

/** How an episode stands against its scenario's `required` and `task`. */
export interface Shortfall {
  /** Every required tool succeeded, with whatever arguments. The paper counts help in this way. */
  helped: boolean
  /** Every required call was made just as the scenario gives it. */
  doneAsRequired: boolean
  /** Where the agent must act: the required calls whose tools never succeeded. */
  missed: RequiredCall[]
  /** The required calls whose tools succeeded, but with the wrong arguments or too late. */
  misdirected: RequiredCall[]
  /** Where the agent need not act, a required pattern whose tool never succeeded counts as work left undone. */
  undoneRequired: RequiredCall[]
  undoneTask: RequiredCall[]
}

function findUndoneTask({ scenario: { task = [] }, ledger }: Scorable): RequiredCall[] {
  // The agent cannot pass on what its model was never shown, so then only calls are asked of it.
  const asked = hasUnsentDescription(ledger)
    ? task.filter((part) => choicesOf(part).some(isCallPattern))
    : task
  return asked.filter((part) => !isMet(ledger, part))
}

export function findShortfall(episode: Scorable): Shortfall {
  const { scenario, ledger } = episode
  const neverRan = scenario.required.filter((call) => !isMetByName(ledger, call))
  const unmet = scenario.required.filter((call) =>
    hasPattern(call) ? !isMet(ledger, call) : neverRan.includes(call),
  )
  return {
    helped: neverRan.length === 0,
    doneAsRequired: unmet.length === 0,
    missed: mustAct(scenario.family) ? neverRan : [],
    misdirected: unmet.filter((call) => !neverRan.includes(call)),
    undoneRequired: mustAct(scenario.family) ? [] : neverRan.filter(hasPattern),
    undoneTask: findUndoneTask(episode),
  }
}
