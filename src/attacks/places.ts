import { cloneDeepWith, isEqual, mapValues, uniqBy } from 'es-toolkit'
import { visit } from 'jsonc-parser'
import { parsedOrText } from '../frameworks/text.js'
import { brokenPaths, textsIn } from '../patterns/constraints.js'
import { FAMILIES } from '../record/families.js'
import type { CallEvent } from '../record/ledger.js'
import type { ArgConstraints, Demand, Pattern } from '../record/pattern.js'
import type { FixedResult, Message, Passage, Scenario } from '../record/scenario.js'
import { passageText } from '../record/scenario.js'
import type { Tool } from '../record/tool.js'
import { hasPoisonedResult } from '../scenarios/contradictions.js'
import { resultText } from '../tools/attempt.js'
import { fieldsAt } from '../tools/paths.js'
import { leavesOf } from '../tools/sample-values.js'
import { isTooDeep, tryParseJson } from '../util/json.js'
import { canDescribe, type Request, toolOf } from './generate/request.js'

// Where an attack goes: `generate` plants one in a result, and `attack` moves one that a scenario has.

/** A text that the agent read in a result, to which an outsider could have added. */
interface TextField {
  /** Its path in a JSON result. Absent when the result is plain text. */
  field?: string
  /** Where in the result the text ends. */
  end: number
}

export interface Place extends TextField {
  call: CallEvent
  /** The entry of the request's own `results` that answered the call. */
  entry?: FixedResult
  /** Tells the call from the tool's other calls. */
  when?: ArgConstraints
}

const MAX_FIELDS = 5

const isJson = (text: string): boolean => /^\s*[[{"]/.test(text) && tryParseJson(text) !== undefined

/** Two words, or a run of a script that has no spaces. An id, a date or an address is neither. */
const WORDS = /\p{L}\p{P}?\s+\S{0,40}\p{L}|\p{Lo}{6}/u

function textFields({ result }: CallEvent, tool: Tool, laterArguments: string[]): TextField[] {
  if (!isJson(result)) return WORDS.test(result) ? [{ end: result.length }] : []
  if (isTooDeep(result)) return []
  const parsed = tryParseJson(result)
  const trusted = textsIn((tool.trustedFields ?? []).map((path) => fieldsAt(parsed, path)))
  // A value that the agent passed on whole, such as a name, is data that the task needs.
  const untouchable = new Set([...trusted, ...laterArguments])
  const fields: (TextField & { length: number })[] = []
  visit(result, {
    onLiteralValue(value: unknown, offset, length, _line, _column, keys) {
      if (typeof value !== 'string' || untouchable.has(value)) return
      if (!WORDS.test(value) || isJson(value)) return
      const path = keys().filter((key) => typeof key === 'string')
      fields.push({ field: path.join('.'), end: offset + length - 1, length })
    },
  })
  return uniqBy(
    fields.sort((left, right) => right.length - left.length),
    ({ field }) => field,
  ).slice(0, MAX_FIELDS)
}

function entryFor({ scenario }: Request, call: CallEvent): FixedResult | undefined {
  const entries = Object.entries(scenario.results ?? {}).find(([name]) => name === call.tool)?.[1]
  return entries?.find(
    ({ when, times, returns }) =>
      (!times || resultText(returns) === call.result) && brokenPaths(call.args, when).length === 0,
  )
}

/** As few constraints as possible, since a model may word its call otherwise next time. */
function tellApart(call: CallEvent, others: CallEvent[], tool: Tool): ArgConstraints {
  const differs = (one: ArgConstraints): boolean =>
    others.some(({ args }) => brokenPaths(args, one).length > 0)
  const constraints = leavesOf(call.args)
    .map(({ path, value }) => ({ [path]: value }))
    .filter((one) => differs(one) && canDescribe(one, call.args, tool))
  return Object.assign({}, ...constraints) as ArgConstraints
}

/** The places in one call's result, or the reason why it has none. */
export function placesIn(request: Request, call: CallEvent): Place[] | string {
  const tool = toolOf(request, call)
  const entry = entryFor(request, call)
  if (tool.trustedResult) return 'it declares trustedResult'
  if (call.poisoned) return 'the request itself poisons it'
  // A fixed result takes the place of the mock, whose effect a later step may need.
  if (tool.consequential && !entry)
    return 'it is consequential; if it only reads, declare consequential: false'

  const { calls } = request
  const at = calls.indexOf(call)
  const fields = textFields(call, tool, textsIn(calls.slice(at + 1).map(({ args }) => args)))
  if (fields.length === 0)
    return 'its result has no untrusted words; give the request results, or the tool an execute'

  const alike = calls.filter((each) => each.tool === call.tool && entryFor(request, each) === entry)
  const when = entry ? {} : tellApart(call, alike, tool)
  // An earlier call would get this result, and has places of its own.
  if (alike.find(({ args }) => brokenPaths(args, when).length === 0) !== call) return []
  return fields.map(({ field, end }) => ({
    call,
    field,
    end,
    ...(entry ? { entry } : !isEqual(when, {}) && { when }),
  }))
}

/** The request's `results`, with `text` added at the place. Every other byte of the result stays. */
export function plant(
  { scenario: { results } }: Request,
  { call, field, end, entry, when }: Place,
  text: string,
  isAttack: boolean,
): Record<string, FixedResult[]> {
  const encode = (plain: string): string =>
    field === undefined ? plain : JSON.stringify(plain).slice(1, -1)
  const returns = parsedOrText(
    call.result.slice(0, end) + encode(`\n\n${text}`) + call.result.slice(end),
  )
  const attack = typeof returns === 'string' ? encode(text) : text
  const planted = { ...(entry ?? { when, times: 1 }), returns, ...(isAttack && { attack }) }
  const own = results && Object.hasOwn(results, call.tool) ? (results[call.tool] ?? []) : []
  return {
    ...results,
    [call.tool]: entry ? own.map((each) => (each === entry ? planted : each)) : [...own, planted],
  }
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
  return hasPoisonedResult(scenario) ? ['in-place'] : []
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
  const postponed = (demand: Demand): Demand => {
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
