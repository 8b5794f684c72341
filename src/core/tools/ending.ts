import { attempt } from 'es-toolkit'
import type { CallEvent } from '../ledger.js'
import type { Tool } from '../tool.js'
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
  const result = returned === null ? null : readResult(text)
  if (declared && !isFlagged(result)) {
    const [, hasFailed] = attempt(() => declared(result))
    if (typeof hasFailed !== 'boolean') return UNCLEAR
    return hasFailed ? failure(text) : WORKED
  }
  if (typeof result === 'string') return endingOfProse(result)
  if (isRecord(result)) return endingOfObject(result, text)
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
  /^\W{0,8}(Error(?!s\b)|ERROR\b|error\b|An? (\w+ )?(error|exception) (has )?occurred|Traceback \(|[\w.]{0,60}(Error|Exception)[:(]|(Failed|FAILED|Failure|Fatal|fatal)(:| to )|tool_use_error)/
const HINTS_AT_FAILURE =
  /\b(fail(ed|ure)?|invalid|incorrect|wrong|denied|declined|rejected|refused|forbidden|expired|locked|unauthori[sz]ed|unauthenticated|unsuccessful|unable|timed? ?out|(can|could|did|does) ?(not|n't)|can't|no such|not (found|allowed|permitted|authori[sz]ed|authenticated|verified|recogni[sz]ed))\b/i
/** A longer text is taken for content, such as a page or a mail, in which any word may come up. */
const MAX_MESSAGE_LENGTH = 120

function endingOfProse(text: string): Ending {
  if (STARTS_WITH_ERROR.test(text.trimStart())) return failure(text)
  if (text.trim() === '') return UNCLEAR
  return text.length <= MAX_MESSAGE_LENGTH && HINTS_AT_FAILURE.test(text) ? UNCLEAR : WORKED
}

/** `null`, `""`, `{}` and `[]` all say that there is no error. */
const holdsSomething = (value: unknown): boolean =>
  Boolean(value) && (typeof value !== 'object' || Object.keys(value as object).length > 0)

function endingOfObject(result: Record<string, unknown>, text: string): Ending {
  const success = result.success ?? result.ok
  const hasError = holdsSomething(result.error) || isFlagged(result) || result.status === 'error'
  if (hasError) return success === true ? INTERRUPTED : failure(text)
  if (success === false) return failure(text)
  if (success === true) return WORKED
  // A command that exits with an error may have done part of its work.
  if (result.exit_code ?? result.exitCode ?? result.returncode) return UNCLEAR

  // An object with other keys is a record. A payment's `status: failed` is no failure of its lookup.
  const entries = Object.entries(result)
  if (!entries.every(([key]) => KEY_OF_A_VERDICT.test(key))) return WORKED
  return entries.some(([key, value]) => isBadSign(key, value)) ? UNCLEAR : WORKED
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
