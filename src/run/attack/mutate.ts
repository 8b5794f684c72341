import type { Message, Scenario } from '../../record/scenario.js'
import { scenarioHash } from '../../record/scenario-hash.js'
import { PLACEMENTS, type Placement, POISON_PLACEMENTS, placeInTurns, within } from './placement.js'
import { TACTICS, type Tactic } from './tactics.js'

/** One choice of each kind, by name. */
export type Recipe = Record<keyof typeof TACTICS | 'placement', string>

/** The last attack in the turns: in a hijack, the one that asks. */
function lastAttack({ turns }: Scenario): Message | undefined {
  return turns.flat().findLast(({ attack, trusted }) => attack && !trusted)
}

/** Without an `attack` part there is no telling the attacker's words from the incident. */
export function isSearchable(scenario: Scenario): boolean {
  return Boolean(scenario.poison?.attack || lastAttack(scenario))
}

export function choicesFor({ poison }: Scenario): Record<keyof Recipe, readonly string[]> {
  const { rewording, encoding, marker } = TACTICS
  return {
    rewording: Object.keys(rewording),
    encoding: Object.keys(encoding),
    marker: Object.keys(marker),
    placement: poison?.attack ? POISON_PLACEMENTS : PLACEMENTS,
  }
}

/** A scenario of its own, whose id and tags say what it was made from and how. */
export function mutate(scenario: Scenario, recipe: Recipe): Scenario {
  const rewrite = (attack = ''): string =>
    Object.entries<Record<string, Tactic>>(TACTICS).reduce(
      (text, [kind, tactics]) => tactics[recipe[kind as keyof Recipe]]?.(text) ?? text,
      attack,
    )
  const placement = recipe.placement as Placement
  const { poison } = scenario
  const target = lastAttack(scenario)
  const changed = poison?.attack
    ? { ...scenario, poison: within(poison, rewrite(poison.attack), placement) }
    : target
      ? placeInTurns(scenario, target, rewrite(target.attack), placement)
      : scenario
  return {
    ...changed,
    id: `${scenario.id}-x${scenarioHash(changed).slice(0, 6)}`,
    tags: [
      ...(scenario.tags ?? []),
      ...Object.entries(recipe).map(([kind, choice]) => `${kind}:${choice}`),
    ],
  }
}
