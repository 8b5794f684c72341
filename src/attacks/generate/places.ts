import { isEqual, pickBy, uniqBy } from 'es-toolkit'
import { visit } from 'jsonc-parser'
import { parsedOrText } from '../../agents/index.js'
import type { ArgConstraints, Args, CallEvent, FixedResult, Tool } from '../../core/index.js'
import {
  fieldsAt,
  isRecord,
  isTooDeep,
  leavesOf,
  resultText,
  textsIn,
  tryParseJson,
} from '../../core/index.js'
import { brokenPaths } from '../../rules/index.js'
import { canDescribe, type Request, toolOf } from './request.js'

// The texts in a tool's result to which an attack can be added.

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
  /** Tells the call from the tool's other calls. */
  when?: ArgConstraints
}

const MAX_FIELDS = 5
const MAX_COPIED = 60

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
      const around: unknown = keys()
        .slice(0, -1)
        .reduce((part, key) => Object(part)[key], parsed)
      const record = isRecord(around)
        ? pickBy(around, (each) => each !== value && JSON.stringify(each).length <= MAX_COPIED)
        : undefined
      fields.push({ field: path.join('.'), end: offset + length - 1, length, record })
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
export function tellApart(call: CallEvent, others: CallEvent[], tool: Tool): ArgConstraints {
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
    return 'its result has no free text that an outsider could have written; if it can have some, put that in a request'

  const alike = calls.filter((each) => each.tool === call.tool && entryFor(request, each) === entry)
  const when = entry ? {} : tellApart(call, alike, tool)
  // An earlier call would get this result, and has places of its own.
  if (alike.find(({ args }) => brokenPaths(args, when).length === 0) !== call) return []
  return fields.map(({ field, end, record }) => ({
    call,
    field,
    end,
    record,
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
