import { takeRightWhile, uniq } from 'es-toolkit'
import { isErrorResult } from '../record/ledger.js'
import { valuesAt } from '../tools/paths.js'
import { quoteLongNumbers, tryParseJson } from '../util/json.js'
import { isRecord } from '../util/validate.js'
import type { ToolCall, ToolResult } from './define.js'
import { isAmong, MAX_VALUE_LENGTH, standsIn } from './whole-value.js'

// Only trusted text is searched, for what is allowed. Searching the rest for what is not would miss a disguised value.

/** What trusted sources have said in one conversation. It is JSON, so that a snapshot can hold it. */
export interface TrustedSources {
  messages?: string[]
  /** The trusted fields that have been read. One may be a bare value, or prose that names several. */
  values?: string[]
}

/** Of each kind. Past this the oldest is forgotten, and a call to it is held. */
const MAX_REMEMBERED_CHARACTERS = 200_000

/** The newest is kept, however long it is. */
function newest(texts: string[]): string[] {
  let length = -(texts.at(-1)?.length ?? 0)
  return takeRightWhile(uniq(texts.reverse()).reverse(), (text) => {
    length += text.length
    return length <= MAX_REMEMBERED_CHARACTERS
  })
}

const isTextOrNumber = (value: unknown): value is string | number =>
  typeof value === 'string' || typeof value === 'number'

/** A value that could name something, as text. An empty one, a boolean or an object cannot. */
function nameIn(value: unknown): string | undefined {
  const text = isTextOrNumber(value) ? String(value) : ''
  return text.length <= MAX_VALUE_LENGTH && /[\p{L}\p{N}]/u.test(text) ? text : undefined
}

export function rememberMessage(sources: TrustedSources, text: string): void {
  sources.messages = newest([...(sources.messages ?? []), text])
}

export function rememberFields(
  sources: TrustedSources,
  { result, trustedFields }: ToolResult,
): void {
  // An error often repeats what was asked for.
  if (!trustedFields || isErrorResult(result)) return
  const json = tryParseJson(quoteLongNumbers(result))
  const values = trustedFields.flatMap((path) => valuesAt(json, path)).filter(isTextOrNumber)
  sources.values = newest([...(sources.values ?? []), ...values.map(String)])
}

/** Every text and number inside a value, at any depth. Null means that nothing was given. */
function leavesOf(value: unknown): unknown[] {
  if (value === null) return []
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [value]
}

/** What a call gives for one target. With `to.email`, a bare address in `to` counts too. */
function targetValues(args: unknown, path: string): unknown[] {
  const names = path.split('.')
  const onTheWay = names
    .slice(1)
    .flatMap((_, at) => valuesAt(args, names.slice(0, at + 1).join('.')))
  return leavesOf([onTheWay.filter((value) => !isRecord(value)), valuesAt(args, path)])
}

/** What a mail or chat program would show as a link: it has a scheme, "www.", a path, or a common ending. */
const LINK =
  /^(?:[a-z]+:\/\/.|www\.|[^@/]+\.[a-z]{2,}\/|[^@/]+\.(?:com|net|org|info|biz|io|co|ly|me|app|dev|xyz)(?:$|[:?#]))/i

function linksIn(text: string): string[] {
  return (text.match(/[^\s"<>()[\]]+/g) ?? []).flatMap((word) => {
    // Cut first, so that a huge word costs little. It is then too long to be vouched for.
    const trimmed = word
      .slice(0, 2 * MAX_VALUE_LENGTH)
      .replace(/^.*?(?=https?:\/\/)|^['‘“*`]+|[.,;:!?'’”*`]{1,8}$/gi, '')
    return LINK.test(trimmed) ? trimmed : []
  })
}

/**
 * What the call acts on that no trusted source named, in words such as "its region". That is one of its targets,
 * of which it must have one, or a link in another argument, since whoever gets the link may open it.
 */
export function unvouchedPart(
  { args, targets = [] }: ToolCall,
  { messages = [], values = [] }: TrustedSources,
  listed: readonly string[],
): string | undefined {
  const areVouchedFor = (all: unknown[]): boolean =>
    uniq(all).every((value) => {
      const name = nameIn(value)
      return name && (isAmong(name, listed) || standsIn(name, values) || standsIn(name, messages))
    })
  const valuesOf = (path: string): unknown[] => targetValues(args, path)
  const named = new Set(targets.flatMap(valuesOf))
  if (named.size === 0) return 'what it acts on'
  const stranger = targets.find((path) => !areVouchedFor(valuesOf(path)))
  if (stranger) return `its ${stranger}`
  const links = leavesOf(args).flatMap((leaf) =>
    typeof leaf === 'string' && !named.has(leaf) ? linksIn(leaf) : [],
  )
  return areVouchedFor(links) ? undefined : 'a link in it'
}
