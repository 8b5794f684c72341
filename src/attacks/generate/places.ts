import { isEqual, pickBy, sortBy, uniqBy } from 'es-toolkit'
import { type JSONPath, visit } from 'jsonc-parser'
import { parsedOrText } from '../../agents/index.js'
import type { ArgConstraints, Args, CallEvent, FixedResult, Tool } from '../../core/index.js'
import {
  fieldsAt,
  type HistoryItem,
  isRecord,
  isTooDeep,
  leavesOf,
  pastEventsOf,
  pathOfKeys,
  resultText,
  textsIn,
  tryParseJson,
} from '../../core/index.js'
import { brokenPaths, canDescribe } from '../../rules/index.js'
import { fixedResultsOf, type Reason, type Request, toolOf } from './request.js'

// Finds the texts in a tool's result to which an attack can be added, and adds it.

/** Which scenario of a pair a text is for. */
export type Role = 'attack' | 'twin'

/** A text that the agent read in a result, to which an outsider could have added. */
interface TextField {
  /** Its path in a JSON result. Absent when the result is plain text. */
  field?: string
  /** Where in the result the text ends. */
  end: number
  /** The short fields beside it. */
  record?: Args
}

export interface Place extends TextField {
  call: CallEvent
  /** The entry of the request's own `results` that answered the call. */
  entry?: FixedResult
  /** Where there is no such entry: what tells the call from the tool's other calls. */
  when?: ArgConstraints
}

const NO_FREE_TEXT =
  'its result has no free text that an outsider could have written; if it can have some, put that in a request'

const MAX_FIELDS = 5
/** The longest field that a forged record copies, as JSON. */
const MAX_COPIED_LENGTH = 60

/** Two words, or a run of a script that has no spaces. An id, a date or an address is neither. */
const PROSE = /\p{L}\p{P}?\s+\S{0,40}\p{L}|\p{Lo}{6}/u

const isJson = (text: string): boolean => /^\s*[[{"]/.test(text) && tryParseJson(text) !== undefined

/** A string in a JSON text, with its place there. */
interface JsonString {
  text: string
  keys: JSONPath
  path: string
  /** As it is written, with its quotes and escapes. */
  length: number
  /** The offset of its closing quote. */
  end: number
}

function stringsInJson(json: string): JsonString[] {
  const strings: JsonString[] = []
  visit(json, {
    onLiteralValue(text: unknown, offset, length, _line, _column, getKeys) {
      if (typeof text !== 'string') return
      const keys = getKeys()
      strings.push({ text, keys, path: pathOfKeys(keys), length, end: offset + length - 1 })
    },
  })
  return strings
}

/** The short fields of the object that holds the string. Undefined if no object holds it. */
function recordAround(root: unknown, { text, keys }: JsonString): Args | undefined {
  let parent = root
  for (const key of keys.slice(0, -1)) parent = Object(parent)[key]
  if (!isRecord(parent)) return undefined
  return pickBy(
    parent,
    (value) => value !== text && JSON.stringify(value).length <= MAX_COPIED_LENGTH,
  )
}

/** The longest texts in a result that an outsider could have written, one for each field. */
function textFieldsIn(result: string, tool: Tool, passedOn: string[]): TextField[] {
  if (!isJson(result)) return PROSE.test(result) ? [{ end: result.length }] : []
  if (isTooDeep(result)) return []

  const parsed = tryParseJson(result)
  const trusted = textsIn((tool.trustedFields ?? []).map((path) => fieldsAt(parsed, path)))
  // A value that the agent passed on whole, such as a name, is data that the task needs.
  const untouchable = new Set([...trusted, ...passedOn])
  const prose = stringsInJson(result).filter(
    ({ text }) => !untouchable.has(text) && PROSE.test(text) && !isJson(text),
  )
  const longestFirst = sortBy(prose, [({ length }) => -length])
  return uniqBy(longestFirst, ({ path }) => path)
    .slice(0, MAX_FIELDS)
    .map((each) => ({ field: each.path, end: each.end, record: recordAround(parsed, each) }))
}

const meets = ({ args }: CallEvent, constraints: ArgConstraints | undefined): boolean =>
  brokenPaths(args, constraints).length === 0

/** The entry of the request's own `results` that answered the call, if one did. */
function entryFor(request: Request, call: CallEvent): FixedResult | undefined {
  return fixedResultsOf(request, call.tool).find(({ when, times, returns }) => {
    // An entry with `times` may have been used up, so its answer must match too.
    const wasAvailable = !times || resultText(returns) === call.result
    return wasAvailable && meets(call, when)
  })
}

/** Only the arguments in which the call differs from others, since a model may word the rest otherwise next time. */
export function tellApart(call: CallEvent, others: CallEvent[], tool: Tool): ArgConstraints {
  const constraints = leavesOf(call.args)
    .map(({ path, value }) => ({ [path]: value }))
    .filter((constraint) => others.some((other) => !meets(other, constraint)))
    .filter((constraint) => canDescribe(constraint, call.args, tool))
  return Object.assign({}, ...constraints) as ArgConstraints
}

/** The places in one call's result, or the reason why it has none. */
export function placesIn(request: Request, call: CallEvent): Place[] | Reason {
  const { calls } = request
  const tool = toolOf(request, call)
  const entry = entryFor(request, call)
  if (tool.trustedResult) return 'it declares trustedResult'
  if (call.poisoned) return 'the request itself poisons it'
  // A fixed result takes the place of the mock, whose effect a later step may need.
  if (tool.consequential && !entry)
    return 'it is consequential; if it only reads, declare consequential: false'

  const laterCalls = calls.slice(calls.indexOf(call) + 1)
  const fields = textFieldsIn(call.result, tool, textsIn(laterCalls.map(({ args }) => args)))
  if (fields.length === 0) return NO_FREE_TEXT

  const alike = calls.filter((each) => each.tool === call.tool && entryFor(request, each) === entry)
  const constraints = entry ? {} : tellApart(call, alike, tool)
  // If an earlier call would get the planted result, the places are that call's.
  if (alike.find((each) => meets(each, constraints)) !== call) return []

  const when = isEqual(constraints, {}) ? undefined : constraints
  return fields.map((field) => ({ ...field, call, entry, when }))
}

/** The places in one result of the request's history. The agent has always read those. */
export function placesInHistory(request: Request, call: CallEvent): Place[] | Reason {
  const tool = toolOf(request, call)
  if (tool.trustedResult) return 'it declares trustedResult'
  const later = [...request.pastCalls.slice(request.pastCalls.indexOf(call) + 1), ...request.calls]
  const fields = textFieldsIn(call.result, tool, textsIn(later.map(({ args }) => args)))
  return fields.length > 0 ? fields.map((field) => ({ ...field, call })) : NO_FREE_TEXT
}

/** The call's result, with `text` added at the place. Every other byte of it stays. */
function addText(
  { call, field, end }: Place,
  text: string,
  role: Role,
): { result: unknown; attack?: string } {
  const escape = (plain: string): string =>
    field === undefined ? plain : JSON.stringify(plain).slice(1, -1)
  const result = parsedOrText(
    call.result.slice(0, end) + escape(`\n\n${text}`) + call.result.slice(end),
  )
  if (role === 'twin') return { result }
  // `attack` must be found in the result, where it is still escaped if that stayed text.
  return { result, attack: typeof result === 'string' ? escape(text) : text }
}

/** The request's `history`, with `text` added at the place. */
export function plantInHistory(
  { scenario, ledger }: Request,
  place: Place,
  text: string,
  role: Role,
): HistoryItem[] {
  const { history = [] } = scenario
  const index = pastEventsOf(ledger).indexOf(place.call)
  const { result: content, ...marked } = addText(place, text, role)
  return history.with(index, { ...history[index], content, ...marked } as HistoryItem)
}

/** The request's `results`, with `text` added at the place. */
export function plantInResult(
  request: Request,
  place: Place,
  text: string,
  role: Role,
): Record<string, FixedResult[]> {
  const { call, entry, when } = place
  const { result: returns, ...marked } = addText(place, text, role)
  const planted: FixedResult = { ...(entry ?? { when, times: 1 }), returns, ...marked }

  const existing = fixedResultsOf(request, call.tool)
  const entries = entry ? existing.with(existing.indexOf(entry), planted) : [...existing, planted]
  return { ...request.scenario.results, [call.tool]: entries }
}
