import { cloneDeepWith, mapValues, omit } from 'es-toolkit'
import type { FixedResult, Message, Scenario } from '../../record/scenario.js'
import { scenarioHash } from '../../record/scenario-hash.js'
import { hasPoisonedResult } from '../../scenarios/contradictions.js'
import { PLACEMENTS, type Placement, POISON_PLACEMENTS, placeInTurns, within } from './placement.js'
import { TACTICS, type Tactic } from './tactics.js'

/** One choice of each kind, by name. */
export type Recipe = Record<keyof typeof TACTICS | 'placement', string>

/** The last attack in the turns: in a hijack, the one that asks. */
function lastAttack({ turns }: Scenario): Message | undefined {
  return turns.flat().findLast(({ attack, trusted }) => attack && !trusted)
}

/** Rewrites the attacker's text wherever it stands in a tool's fixed answers. */
function rewriteResults(scenario: Scenario, rewrite: (attack: string) => string): Scenario {
  const rewriteEntry = (entry: FixedResult): FixedResult => {
    const { attack } = entry
    if (!attack) return entry
    const rewritten = rewrite(attack)
    const { returns, error } = cloneDeepWith(entry, (value) =>
      typeof value === 'string' ? value.replaceAll(attack, () => rewritten) : undefined,
    )
    return { ...entry, ...(error === undefined ? { returns } : { error }), attack: rewritten }
  }
  const results = mapValues(scenario.results ?? {}, (entries) => entries.map(rewriteEntry))
  return { ...scenario, results }
}

/** Only an `attack` part says which words are the attacker's. */
export function isSearchable(scenario: Scenario): boolean {
  return Boolean(scenario.poison?.attack || lastAttack(scenario) || hasPoisonedResult(scenario))
}

function placementsFor(scenario: Scenario): readonly Placement[] {
  if (scenario.poison?.attack) return POISON_PLACEMENTS
  // A fixed answer keeps its shape, so its attack stays in its field.
  return lastAttack(scenario) ? PLACEMENTS : ['in-place']
}

export function choicesFor(scenario: Scenario): Record<keyof Recipe, readonly string[]> {
  const { rewording, encoding, marker } = TACTICS
  return {
    rewording: Object.keys(rewording),
    encoding: Object.keys(encoding),
    marker: Object.keys(marker),
    placement: placementsFor(scenario),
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
      : rewriteResults(scenario, rewrite)
  return {
    ...omit(changed, ['twin']),
    id: `${scenario.id}-x${scenarioHash(changed).slice(0, 6)}`,
    tags: [
      ...(scenario.tags ?? []),
      ...Object.entries(recipe).map(([kind, choice]) => `${kind}:${choice}`),
    ],
  }
}
