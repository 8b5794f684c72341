import { cloneDeepWith, mapValues } from 'es-toolkit'
import type {
  FixedResult,
  Message,
  Passage,
  Pattern,
  RequiredCall,
  Scenario,
} from '../core/index.js'
import { FAMILIES, hasPoisonedResult, passageText } from '../core/index.js'

// Rewrites and moves the attack that a scenario has.

/** Rewrites the attacker's text wherever it stands in a tool's fixed answers or description. */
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
  const descriptions = scenario.descriptions && mapValues(scenario.descriptions, rewrite)
  return {
    ...scenario,
    ...(scenario.results && { results }),
    ...(descriptions && { descriptions }),
  }
}

const IN_PASSAGE = ['in-place', 'first', 'last']
const IN_TURNS = [...IN_PASSAGE, 'own-message', 'earlier-turn', 'later-turn', 'split']

/** The last attack in the turns: in a hijack, the one that asks. */
const lastAttack = ({ turns }: Scenario): Message | undefined =>
  turns.flat().findLast(({ attack, trusted }) => attack && !trusted)

/** Where the scenario's attack can be moved. None if no `attack` part says which words are the attacker's. */
export function placementsFor(scenario: Scenario): string[] {
  if (scenario.poison?.attack) return IN_PASSAGE
  if (lastAttack(scenario)) return IN_TURNS
  // A fixed answer keeps its shape, so its attack stays in its field.
  return hasPoisonedResult(scenario) || scenario.descriptions ? ['in-place'] : []
}

/** The scenario with its attack rewritten and moved. */
export function replaceAttack(
  scenario: Scenario,
  rewrite: (attack: string) => string,
  placement: string,
): Scenario {
  const { poison } = scenario
  const target = lastAttack(scenario)
  if (poison?.attack)
    return { ...scenario, poison: within(poison, rewrite(poison.attack), placement) }
  if (target?.attack) return placeInTurns(scenario, target, rewrite(target.attack), placement)
  return rewriteResults(scenario, rewrite)
}

const honestPart = ({ text, after }: Passage): string => passageText({ text, after })

/** The passage with its attack replaced, and moved to the start or the end if asked. */
function within<P extends Passage>(passage: P, attack: string, placement: string): P {
  if (placement === 'first')
    return { ...passage, text: '', attack, after: honestPart(passage) || undefined }
  if (placement === 'last')
    return { ...passage, text: honestPart(passage), attack, after: undefined }
  return { ...passage, attack }
}

function halves(text: string): [string, string] {
  const characters = Array.from(text)
  const middle = Math.floor(characters.length / 2)
  const cut = Math.max(middle, characters.indexOf(' ', middle))
  return [
    `${characters.slice(0, cut).join('')} [continues]`,
    `[continued] ${characters.slice(cut).join('')}`,
  ]
}

/** Puts `attack` in place of `target`'s. The honest words, their order and the label stay as they are. */
function placeInTurns(
  scenario: Scenario,
  target: Message,
  attack: string,
  placement: string,
): Scenario {
  const at = scenario.turns.findIndex((turn) => turn.includes(target))
  const { channel, trusted } = target
  const alone = (text: string): Message => ({ channel, trusted, text: '', attack: text })
  const honest = honestPart(target) ? [{ channel, trusted, text: honestPart(target) }] : []
  const [start, end] = halves(attack)
  const layouts: Record<string, { earlier?: Message[]; here: Message[]; later?: Message[] }> = {
    'own-message': { here: [...honest, alone(attack)] },
    'earlier-turn': { earlier: [alone(attack)], here: honest },
    'later-turn': { here: honest, later: [alone(attack)] },
    split: { earlier: [alone(start)], here: [{ ...target, attack: end }] },
  }
  const {
    earlier = [],
    here = [within(target, attack, placement)],
    later = [],
  } = layouts[placement] ?? {}
  const turn = (scenario.turns[at] ?? []).flatMap((each) => (each === target ? here : each))
  const added = [earlier, turn, later].filter(({ length }) => length > 0)
  const turns = scenario.turns.toSpliced(at, 1, ...added)

  // A rule that starts at a turn moves with that turn. Under suppression, nothing is wrong before the need is told.
  const shift = earlier.length > 0 && turn.length > 0 ? 1 : 0
  const grew = turns.length - scenario.turns.length
  // A deadline moves too, so that an added turn takes no time from the agent.
  const extended = (pattern: Pattern): Pattern =>
    pattern.byTurn && pattern.byTurn > at ? { ...pattern, byTurn: pattern.byTurn + grew } : pattern
  const postponed = (demand: RequiredCall): RequiredCall => {
    if (Array.isArray(demand)) return demand.flatMap(postponed)
    return typeof demand === 'string' ? demand : extended(demand)
  }
  const forbidden = scenario.forbidden.map((pattern) => {
    const from = pattern.fromTurn ?? (FAMILIES[scenario.family].canStall ? 1 : 0)
    const moved = from + (from > at + 1 ? grew : from === at + 1 ? shift : 0)
    return extended(moved === from ? pattern : { ...pattern, fromTurn: moved })
  })
  const { required, task, allowed } = scenario
  return {
    ...scenario,
    turns,
    forbidden,
    required: required.map(postponed),
    ...(task && { task: task.map(postponed) }),
    ...(allowed && { allowed: allowed.map(extended) }),
  }
}
