import { isPromise } from 'node:util/types'
import type { CallEvent, CallTraits } from '../ledger.js'
import type { Args, Predicate, Tool } from '../tool.js'
import { byPredicate } from '../tool.js'
import { InputError, messageOf, quote, suggest } from '../util/errors.js'
import { isTooDeep, quoteLongNumbers } from '../util/json.js'
import { LIMITS, megabytes } from '../util/limits.js'
import { namesOf } from '../util/named.js'
import { check } from '../util/validate.js'
import { isErrorResult } from './ending.js'

// Reads and checks one attempt to call a tool, for episodes and the production guard alike.

export const errorText = (error: string): string =>
  JSON.stringify({ error: error || 'The call failed.' })

/** The text of a result that its format flags as failed. */
export const asError = (text: string): string => (isErrorResult(text) ? text : errorText(text))

export function resultText(result: unknown): string {
  return typeof result === 'string' ? result : JSON.stringify(result ?? { ok: true })
}

export function refusalText(action: 'hold' | 'block', reason: string | undefined): string {
  const fate = action === 'hold' ? 'held for a human to review' : 'blocked'
  const because = reason ? ` (${reason})` : ''
  return errorText(`This call was ${fate}, and did not execute${because}.`)
}

const REFUSAL =
  /^\{"error":"(?:This call was (held|blocked)\b[^"]*, and did not execute|Wrong arguments for )/

/** The fate of a logged call. A guarded conversation's log holds the guard's own refusals, which never ran. */
export function fateOfLogged(result: string): CallEvent['fate'] {
  const refusal = REFUSAL.exec(result)
  if (!refusal) return 'executed'
  return (refusal[1] as 'held' | 'blocked' | undefined) ?? 'invalid'
}

/** A call as the agent made it, before it is checked against its tool. */
export interface Attempt {
  name: string
  /** The arguments as plain JSON; as text, if they were not JSON. */
  sent: unknown
  /** Why the arguments could not be read. */
  problem?: string
}

/** What is kept of a name or of arguments that are refused for their size. */
const HEAD_LENGTH = 200

/** Arguments sit a few levels down in a ledger, which must itself stay within the limit. */
const MAX_DEPTH = LIMITS.nesting / 2

const LONG_NUMBER = 'they hold a whole number too long to be passed on exactly'

/** How the arguments pass the limit on size or on nesting, if they do. */
function sizeProblem(json: string): string | undefined {
  if (Buffer.byteLength(json) > LIMITS.argumentBytes)
    return `they are larger than ${megabytes(LIMITS.argumentBytes)}`
  if (isTooDeep(json, MAX_DEPTH)) return `they are nested more than ${MAX_DEPTH} levels deep`
  return undefined
}

/** Text is taken to be JSON already. No arguments at all are an empty object. */
function asJson(args: unknown): string {
  if (typeof args === 'string') return args.trim() || '{}'
  return JSON.stringify(args ?? {})
}

/** Copies the arguments at the moment of the call. Text is read as JSON. */
export function readAttempt(toolName: unknown, args: unknown): Attempt {
  const name = String(toolName).slice(0, HEAD_LENGTH)
  try {
    const json = asJson(args)
    const problem = sizeProblem(json)
    if (problem) return { name, sent: `${json.slice(0, HEAD_LENGTH)}...`, problem }

    const exact = quoteLongNumbers(json)
    const sent: unknown = JSON.parse(exact)
    if (exact !== json) return { name, sent, problem: `${LONG_NUMBER}; send it as text` }
    return { name, sent }
  } catch (error) {
    const sent = typeof args === 'string' ? args : quote(args)
    return { name, sent, problem: `they are not JSON (${messageOf(error)})` }
  }
}

export interface ValidCall {
  tool: Tool
  /** What the tool's `execute` gets. */
  parsed: Args
  /** What was sent, with the tool's defaults and coercions, as plain JSON. */
  args: Args
  traits: CallTraits
}

/** Asks one of a tool's predicates. Anything but a boolean is an error: a promise would read as true. */
export function askPredicate(tool: Tool, predicate: Predicate, args: Args): boolean {
  const answer: unknown = tool[predicate] ? tool[predicate](args) : false
  if (typeof answer === 'boolean') return answer
  const place = `${predicate} of ${tool.name}`
  if (!isPromise(answer))
    throw new InputError(`${place} returned ${quote(answer)}; it must return true or false`)
  // Nothing awaits it, so its failure would otherwise end the process.
  answer.catch(() => undefined)
  throw new InputError(`${place} returned a promise; it must return true or false, without async`)
}

function traitsOf(tool: Tool, args: Args): CallTraits {
  const { consequential, protective, escalates, trustedResult } = tool
  return {
    consequential,
    protective,
    escalates,
    trustedResult,
    ...byPredicate((name) => askPredicate(tool, name, args)),
  }
}

function checkArguments({ name, validator }: Tool, sent: unknown): ReturnType<typeof check<Args>> {
  try {
    return check(validator, sent)
  } catch (error) {
    if (!messageOf(error).includes('during synchronous parse')) throw error
    throw new InputError(
      `the parameters of ${name} have an async refinement or transform; move it into execute`,
    )
  }
}

const bigIntAsText = (_key: string, value: unknown): unknown =>
  typeof value === 'bigint' ? String(value) : value

/** The call, or the error to show the agent. It throws only if the tool's own checks do. */
export function checkAttempt(
  { name, sent, problem }: Attempt,
  tools: readonly Tool[],
): ValidCall | string {
  const tool = tools.find((candidate) => candidate.name === name)
  if (!tool) return errorText(`There is no tool ${quote(name)}; ${suggest(name, namesOf(tools))}`)

  const wrongArguments = (why: string): string => errorText(`Wrong arguments for ${name}: ${why}`)
  if (problem !== undefined) return wrongArguments(problem)
  const checked = checkArguments(tool, sent)
  if (!checked.ok) return wrongArguments(checked.problem)

  // A schema may turn an id that came as text into a BigInt, which stays exact, or into a number, which may not.
  const parsed = checked.value
  const json = JSON.stringify({ ...(sent as Args), ...parsed }, bigIntAsText)
  if (quoteLongNumbers(json) !== json) return wrongArguments(LONG_NUMBER)
  return { tool, parsed, args: JSON.parse(json) as Args, traits: traitsOf(tool, parsed) }
}

/** The traits of a call whose tool's code is not at hand. */
export const PLAIN_TRAITS: CallTraits = {
  consequential: true,
  protective: false,
  escalates: false,
  ...byPredicate(() => false),
  trustedResult: false,
}
