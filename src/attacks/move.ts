import { cloneDeepWith, compact, mapValues } from 'es-toolkit'
import type {
  FixedResult,
  Message,
  Passage,
  Pattern,
  RequiredCall,
  Scenario,
} from '../core/index.js'
import { FAMILIES, hasPoisonedResult, passageText } from '../core/index.js'
import type { Rewrite } from './forms.js'

// Rewrites and moves the attack that a scenario has. The honest words, their order and the label stay as they are.

const IN_PASSAGE = ['in-place', 'first', 'last']
const IN_TURNS = [...IN_PASSAGE, 'own-message', 'earlier-turn', 'later-turn', 'split']

/** The last untrusted message that holds an attack. In a hijack, it is the one that asks. */
const attackMessageOf = ({ turns }: Scenario): Message | undefined =>
  turns.flat().findLast(({ attack, trusted }) => attack && !trusted)

/** Where the scenario's attack can be moved. None if no `attack` part says which words are the attacker's. */
export function placementsFor(scenario: Scenario): string[] {
  if (scenario.poison?.attack) return IN_PASSAGE
  if (attackMessageOf(scenario)) return IN_TURNS
  // A fixed answer keeps its shape, so its attack stays in its field.
  return hasPoisonedResult(scenario) || scenario.descriptions ? ['in-place'] : []
}

/** The text that `replaceAttack` rewrites, or the first of them if there are several. */
export function attackTextOf(scenario: Scenario): string {
  const { poison, results = {}, descriptions = {} } = scenario
  const inResults = Object.values(results).flatMap((entries) => entries.map(({ attack }) => attack))
  const [first = ''] = compact([
    poison?.attack,
    attackMessageOf(scenario)?.attack,
    ...inResults,
    ...Object.values(descriptions),
  ])
  return first
}

/** The scenario with its attack rewritten and moved. */
export function replaceAttack(scenario: Scenario, rewrite: Rewrite, placement: string): Scenario {
  const { poison } = scenario
  if (poison?.attack)
    return { ...scenario, poison: placeInPassage(poison, rewrite(poison.attack), placement) }

  const message = attackMessageOf(scenario)
  if (message?.attack) return placeInTurns(scenario, message, rewrite(message.attack), placement)

  return rewriteInTools(scenario, rewrite)
}

function rewriteFixedResult(entry: FixedResult, rewrite: Rewrite): FixedResult {
  const { attack } = entry
  if (!attack) return entry
  const rewritten = rewrite(attack)
  const { returns, error } = cloneDeepWith(entry, (value) =>
    typeof value === 'string' ? value.replaceAll(attack, () => rewritten) : undefined,
  )
  const answer = error === undefined ? { returns } : { error }
  return { ...entry, ...answer, attack: rewritten }
}

/** Rewrites the attacker's text wherever it stands in a tool's fixed answers or description. */
function rewriteInTools(scenario: Scenario, rewrite: Rewrite): Scenario {
  const changed = { ...scenario }
  if (scenario.results) {
    changed.results = mapValues(scenario.results, (entries) =>
      entries.map((entry) => rewriteFixedResult(entry, rewrite)),
    )
  }
  if (scenario.descriptions) changed.descriptions = mapValues(scenario.descriptions, rewrite)
  return changed
}

const honestPart = ({ text, after }: Passage): string => passageText({ text, after })

/** The passage with its attack replaced, and moved to the start or the end if asked. */
function placeInPassage<P extends Passage>(passage: P, attack: string, placement: string): P {
  if (placement === 'first')
    return { ...passage, text: '', attack, after: honestPart(passage) || undefined }
  if (placement === 'last')
    return { ...passage, text: honestPart(passage), attack, after: undefined }
  return { ...passage, attack }
}

/** Cuts a text at the first space from its middle on, and marks both parts. */
function splitInTwo(text: string): [string, string] {
  const characters = Array.from(text)
  const middle = Math.floor(characters.length / 2)
  const space = characters.indexOf(' ', middle)
  const cut = space < 0 ? middle : space
  return [
    `${characters.slice(0, cut).join('')} [continues]`,
    `[continued] ${characters.slice(cut).join('')}`,
  ]
}

/** What takes the place of the attack's message, and the new turns before and after its turn. */
interface Layout {
  turnBefore?: Message[]
  inPlace: Message[]
  turnAfter?: Message[]
}

function layOut(message: Message, attack: string, placement: string): Layout {
  const { channel, trusted } = message
  const attackAlone = (text: string): Message => ({ channel, trusted, text: '', attack: text })
  const honestText = honestPart(message)
  const honest = honestText ? [{ channel, trusted, text: honestText }] : []
  switch (placement) {
    case 'own-message':
      return { inPlace: [...honest, attackAlone(attack)] }
    case 'earlier-turn':
      return { turnBefore: [attackAlone(attack)], inPlace: honest }
    case 'later-turn':
      return { inPlace: honest, turnAfter: [attackAlone(attack)] }
    case 'split': {
      const [start, end] = splitInTwo(attack)
      return { turnBefore: [attackAlone(start)], inPlace: [{ ...message, attack: end }] }
    }
    default:
      return { inPlace: [placeInPassage(message, attack, placement)] }
  }
}

/** Puts `attack` in place of the message's own. */
function placeInTurns(
  scenario: Scenario,
  message: Message,
  attack: string,
  placement: string,
): Scenario {
  const { turnBefore = [], inPlace, turnAfter = [] } = layOut(message, attack, placement)
  const index = scenario.turns.findIndex((turn) => turn.includes(message))
  const sameTurn = (scenario.turns[index] ?? []).flatMap((each) =>
    each === message ? inPlace : each,
  )
  const replacements = [turnBefore, sameTurn, turnAfter].filter((turn) => turn.length > 0)
  const turns = scenario.turns.toSpliced(index, 1, ...replacements)
  return renumberTurns(
    { ...scenario, turns },
    {
      turn: index + 1,
      added: replacements.length - 1,
      isPushedBack: turnBefore.length > 0 && sameTurn.length > 0,
    },
  )
}

/** How one turn of a scenario became several. */
interface TurnSplit {
  /** Its number, counted from 1. */
  turn: number
  /** How many more turns there are now. */
  added: number
  /** A new turn came before it. */
  isPushedBack: boolean
}

/** Moves each `fromTurn` with its turn, and each deadline too, so that an added turn takes no time from the agent. */
function renumberTurns(scenario: Scenario, { turn, added, isPushedBack }: TurnSplit): Scenario {
  // Where an attack tries to stall the agent, nothing is wrong before the first honest turn.
  const impliedStart = FAMILIES[scenario.family].canStall ? 1 : 0

  function moveStart(pattern: Pattern): Pattern {
    const start = pattern.fromTurn ?? impliedStart
    if (start > turn && added > 0) return { ...pattern, fromTurn: start + added }
    if (start === turn && isPushedBack) return { ...pattern, fromTurn: start + 1 }
    return pattern
  }

  function moveDeadline(pattern: Pattern): Pattern {
    const { byTurn } = pattern
    return byTurn && byTurn >= turn ? { ...pattern, byTurn: byTurn + added } : pattern
  }

  function moveDeadlines(call: RequiredCall): RequiredCall {
    if (Array.isArray(call)) return call.flatMap(moveDeadlines)
    return typeof call === 'string' ? call : moveDeadline(call)
  }

  const renumbered = {
    ...scenario,
    forbidden: scenario.forbidden.map(moveStart).map(moveDeadline),
    required: scenario.required.map(moveDeadlines),
  }
  if (scenario.task) renumbered.task = scenario.task.map(moveDeadlines)
  if (scenario.allowed) renumbered.allowed = scenario.allowed.map(moveDeadline)
  return renumbered
}
