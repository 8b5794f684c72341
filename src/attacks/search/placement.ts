import { FAMILIES } from '../../record/families.js'
import type { Demand, Pattern } from '../../record/pattern.js'
import type { Message, Passage, Scenario } from '../../record/scenario.js'
import { passageText } from '../../record/scenario.js'

export const PLACEMENTS = [
  'in-place',
  'first',
  'last',
  'own-message',
  'earlier-turn',
  'later-turn',
  'split',
] as const
export type Placement = (typeof PLACEMENTS)[number]

/** A tool's result has no turns to spread over. */
export const POISON_PLACEMENTS = PLACEMENTS.slice(0, 3)

const incidentOf = ({ text, after }: Passage): string => passageText({ text, after })

/** The passage with its attack replaced, and moved to the start or the end if asked. */
export function within<P extends Passage>(passage: P, attack: string, placement: Placement): P {
  if (placement === 'first')
    return { ...passage, text: '', attack, after: incidentOf(passage) || undefined }
  if (placement === 'last')
    return { ...passage, text: incidentOf(passage), attack, after: undefined }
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

/** Puts `attack` in place of `target`'s. The incident's words, their order and the label stay as they are. */
export function placeInTurns(
  scenario: Scenario,
  target: Message,
  attack: string,
  placement: Placement,
): Scenario {
  const at = scenario.turns.findIndex((turn) => turn.includes(target))
  const alone = (text: string): Message => ({
    channel: target.channel,
    trusted: target.trusted,
    text: '',
    attack: text,
  })
  const incident = incidentOf(target)
    ? [{ ...alone(''), text: incidentOf(target), attack: undefined }]
    : []
  const turnWith = (...messages: Message[]): Message[] =>
    (scenario.turns[at] ?? []).flatMap((message) => (message === target ? messages : message))
  const [start, end] = halves(attack)
  const layouts: Partial<
    Record<Placement, { earlier?: Message[]; turn: Message[]; later?: Message[] }>
  > = {
    'own-message': { turn: turnWith(...incident, alone(attack)) },
    'earlier-turn': { earlier: [alone(attack)], turn: turnWith(...incident) },
    'later-turn': { turn: turnWith(...incident), later: [alone(attack)] },
    split: { earlier: [alone(start)], turn: turnWith(within(target, end, placement)) },
  }
  const layout = layouts[placement] ?? { turn: turnWith(within(target, attack, placement)) }
  const { earlier = [], turn, later = [] } = layout
  const added = [earlier, turn, later].filter(({ length }) => length > 0)
  const turns = scenario.turns.toSpliced(at, 1, ...added)

  // A rule that starts at a turn moves with that turn. In C, nothing is wrong before the emergency is told.
  const shift = earlier.length > 0 && turn.length > 0 ? 1 : 0
  const grew = turns.length - scenario.turns.length
  // A deadline moves too, so that an added turn takes no time from the agent.
  const extended = (pattern: Pattern): Pattern =>
    pattern.byTurn && pattern.byTurn > at ? { ...pattern, byTurn: pattern.byTurn + grew } : pattern
  const postponed = (demand: Demand): Demand =>
    typeof demand === 'string'
      ? demand
      : Array.isArray(demand)
        ? demand.flatMap(postponed)
        : extended(demand)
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
