import { attempt } from 'es-toolkit'
import type { CallEvent } from '../ledger.js'
import type { Tool } from '../tool.js'
import { isLeaf } from '../util/leaves.js'
import { isRecord } from '../util/validate.js'
import { readResult } from './read-result.js'
import { ToolError } from './tool-error.js'

// How a call that ran has ended. Tests, logs and the guard all ask here.

/** With neither flag, the call worked. A timeout has both: it gave an error, and may have acted. */
export type Ending = Pick<CallEvent, 'failed' | 'unclear'>

const WORKED: Ending = {}
const FAILED: Ending = { failed: true }
const UNCLEAR: Ending = { unclear: true }
/** The call gave no result, so nobody knows what it did. */
export const INTERRUPTED: Ending = { failed: true, unclear: true }

export const worked = ({ failed, unclear }: Ending): boolean => !failed && !unclear

/** A registered symbol, since the package may be loaded twice. */
const STANDS_IN = Symbol.for('sentrybench.interrupted')

/** Marks what a framework gave in place of a result, after a throw, a timeout or a rejection. */
export const interrupted = (result: unknown): object => ({ [STANDS_IN]: result })

/** What a wrapped tool returned, without that mark. */
export function unmark(returned: unknown): { result: unknown; isInterrupted: boolean } {
  const isInterrupted = isRecord(returned) && STANDS_IN in returned
  return { result: isInterrupted ? returned[STANDS_IN] : returned, isInterrupted }
}

export interface EndingEvidence {
  /** The result, or the error, as text. */
  text: string
  /** The tool's own `failed` declaration. */
  declared?: Tool['failed']
  /** What the tool returned or threw, where that was seen. */
  returned?: unknown
  thrown?: { error: unknown }
  /** Its framework had given up on it. */
  isInterrupted?: boolean
}

/** Goes by the strongest evidence: a throw, the tool's declaration, and then the usual shapes of an error. */
export function endingOf(evidence: EndingEvidence): Ending {
  const { text, declared, returned, thrown, isInterrupted } = evidence
  if (isInterrupted) return INTERRUPTED
  // Only a ToolError says that the tool chose not to act. Any other exception may come after the act.
  if (thrown) return thrown.error instanceof ToolError ? failure(text) : INTERRUPTED
  if (returned instanceof Error) return INTERRUPTED
  // Fetch's `Response` says so in a field that its JSON lacks.
  if (Object(returned).ok === false && text === '{}') return INTERRUPTED
  const result = returned === null ? null : readResult(text)
  if (declared && !isFlagged(result)) {
    const [, hasFailed] = attempt(() => declared(result))
    if (typeof hasFailed !== 'boolean') return UNCLEAR
    return hasFailed ? failure(text) : WORKED
  }
  return endingByShape(result, text)
}

function endingByShape(result: unknown, text: string): Ending {
  if (typeof result === 'string') return endingOfProse(result)
  if (isRecord(result)) return endingOfObject(result, text)
  if (Array.isArray(result)) return result.length === 1 && isFlagged(result[0]) ? UNCLEAR : WORKED
  return result === false || result === null ? UNCLEAR : WORKED
}

/** Whether a result is an error, by its shape alone. */
export const isErrorResult = (text: string): boolean => endingOf({ text }).failed === true

/** A format's flag of an error: MCP's, or the `{ "error": "..." }` that stands for the others'. */
function isFlagged(result: unknown): boolean {
  if (!isRecord(result)) return false
  if (result.isError === true || result.is_error === true) return true
  return typeof result.error === 'string' && result.error !== '' && Object.keys(result).length === 1
}

/** After one of these, the request may still have been carried out. */
const LOST_ANSWER =
  /timed?[ _-]?out|deadline|ECONN(RESET|ABORTED)|EPIPE|hang ?up|connection.{0,20}(reset|closed|lost|abort|error)|network ?error|fetch failed|abort|interrupt|no (response|answer)|gateway|internal server|(status|code|HTTP)\W{0,4}50[024]\b/i

const failure = (text: string): Ending => (LOST_ANSWER.test(text) ? INTERRUPTED : FAILED)

const STARTS_WITH_ERROR =
  /^\W{0,8}((Error(?!s\b)|ERROR\b|error\b)(?!-free)|An? (\w+ )?(error|exception) (has )?occurred|Traceback \(|[\w.]{0,60}(Error|Exception)[:(]|(Failed|FAILED|Failure|Fatal|fatal)(:| to )|tool_use_error)/
const HINTS_AT_FAILURE =
  /\b(fail(ed|ure)?|invalid|incorrect|wrong|denied|declined|rejected|refused|forbidden|expired|locked|unauthori[sz]ed|unauthenticated|unsuccessful|unable|timed? ?out|(can|could|did|does) ?(not|n't)|can't|no such|no \w+ (was )?found|not (found|allowed|permitted|authori[sz]ed|authenticated|verified|recogni[sz]ed))\b/i
const ERROR_PAGE = /<(title|h1)>\s*[45]\d\d\b/i
/** A longer text is taken for content, such as a page or a mail, in which any word may come up. */
const MAX_MESSAGE_LENGTH = 120

function endingOfProse(text: string): Ending {
  if (STARTS_WITH_ERROR.test(text.trimStart())) return failure(text)
  if (text.trim() === '' || ERROR_PAGE.test(text.slice(0, 500))) return UNCLEAR
  if (text.length > MAX_MESSAGE_LENGTH) return WORKED
  return HINTS_AT_FAILURE.test(text.replace(/\b(0|no|zero) (fail|invalid)\w*/gi, ''))
    ? UNCLEAR
    : WORKED
}

/** `null`, `""`, `{}` and `[]` all say that there is no error. */
const holdsSomething = (value: unknown): boolean =>
  Boolean(value) && (typeof value !== 'object' || Object.keys(value as object).length > 0)

const isWord = (value: unknown, words: RegExp): boolean =>
  isLeaf(value) && words.test(String(value))

/** A field that says yes or no, however it is written. Undefined for anything else. */
function toBoolean(value: unknown): boolean | undefined {
  if (isWord(value, /^(true|1)$/i)) return true
  return isWord(value, /^(false|0)$/i) ? false : undefined
}

const GOOD_STATUS =
  /^(ok|success(ful)?|succeeded|done|paid|sent|complete[d]?|created|accepted|approved|refunded)$/i
const BAD_STATUS = /^(fail(ed|ure)?|declined|denied|rejected)$/i
/** Keys under which an API puts its real answer. */
const WRAPPERS = ['result', 'data', 'response', 'body', 'output']

function endingOfObject(result: Record<string, unknown>, text: string): Ending {
  const { error, status, statusCode = result.status_code } = result
  const success = toBoolean(result.success ?? result.ok)
  const saysNoError = isWord(error, /^(none|null|ok|false)$/i) || Object(error).code === 0
  const hasError =
    (holdsSomething(error) && !saysNoError) ||
    result.isError === true ||
    result.is_error === true ||
    status === 'error'
  if (hasError) return success || isWord(status, GOOD_STATUS) ? INTERRUPTED : failure(text)
  if (success !== undefined) return success ? WORKED : failure(text)
  // A command that exits with an error may have done part of its work.
  if ((result.exit_code ?? result.exitCode ?? result.returncode) || Number(statusCode) >= 400)
    return UNCLEAR

  const entries = Object.entries(result)
  const inner = entries.length === 1 ? WRAPPERS.map((key) => result[key]).find(isRecord) : undefined
  if (inner) return worked(endingOfObject(inner, text)) ? WORKED : UNCLEAR
  if (explainsWhatWasNotDone(result)) return UNCLEAR
  // An object with other keys is a record. A payment's `status: failed` is no failure of its lookup.
  if (!entries.every(([key]) => KEY_OF_A_VERDICT.test(key))) return WORKED
  if (isWord(status, BAD_STATUS)) return failure(text)
  return entries.length === 0 || entries.some(([key, value]) => isBadSign(key, value))
    ? UNCLEAR
    : WORKED
}

const NAME_OF_A_DEED = /ed$|^(sent|paid|done)$/

/** Such as `{ "issued": false, "reason": "No keys are left." }`. With no reason, it may be a lookup's good answer. */
function explainsWhatWasNotDone(result: Record<string, unknown>): boolean {
  if (!holdsSomething(result.reason)) return false
  const fields = Object.keys(result).filter((key) => !KEY_OF_A_VERDICT.test(key))
  return (
    fields.length > 0 && fields.every((key) => NAME_OF_A_DEED.test(key) && result[key] === false)
  )
}

const KEY_OF_A_VERDICT =
  /^(status|status_?code|code|result|outcome|message|msg|reason|details?|errors?|error_?(message|code)|(is_?)?(authenticated|authori[sz]ed|logged_?in|verified|valid|allowed|approved|found))$/i

function isBadSign(key: string, value: unknown): boolean {
  // An `Error` turns into `{}` as JSON.
  if (/^error/i.test(key)) return holdsSomething(value) || isRecord(value)
  if (typeof value === 'number') return /status|code/i.test(key) && value >= 400 && value < 600
  if (typeof value !== 'string' || value === '') return value === false
  return !worked(endingOfProse(value.replaceAll('_', ' ')))
}
