import { isEqual, mapValues, omitBy } from 'es-toolkit'
import type {
  ArgConstraints,
  Args,
  CallEvent,
  Constraint,
  LedgerEvent,
  Scalar,
  Tool,
} from '../../core/index.js'
import { eventsOf, isLeaf, isRecord, leavesOf, textsIn } from '../../core/index.js'
import { canDescribe, needsEquals } from '../../rules/index.js'
import { questionOf } from './lookups.js'

// Writes a logged call's arguments as the constraints that only the same call meets.

/** A key that the agent makes up for each call, and would make up anew. */
const NONCE_NAME = /idempoten|nonce|(request|correlation|trace)_?id$/i
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i

/** A few words of prose. A command, a query, a street address or a name does not look so. */
const isSentence = (text: string): boolean =>
  /^\p{Lu}\p{Ll}[\p{L}'’ ,.!]+$/u.test(text) && (text.match(/ \p{Ll}/gu) ?? []).length >= 2

/**
 * The values in the calls of a conversation that no agent could come up with: nonces, its own wording, and
 * stand-ins for what only the agent's own prompt held. `original` is the same ledger before it got stand-ins.
 */
export function unknowableValues(
  ledger: readonly LedgerEvent[],
  original: readonly LedgerEvent[],
): Set<Scalar> {
  const unknowable = new Set<Scalar>()
  let read = textsIn(eventsOf(original, 'system')).join('\n').toLowerCase()
  for (const [index, event] of ledger.entries()) {
    if (event.type === 'message' || event.type === 'reply') read += `\n${event.text.toLowerCase()}`
    if (event.type !== 'call') continue
    const asLogged = new Set(textsIn((original[index] as CallEvent).args))
    for (const { path, value } of leavesOf(event.args)) {
      const text = String(value)
      const isNonce = NONCE_NAME.test(path) || UUID.test(text)
      const isMadeUp = !asLogged.has(text) || isNonce || isSentence(text)
      if (isMadeUp && !read.includes(text.toLowerCase())) unknowable.add(value)
    }
    read += `\n${event.result.toLowerCase()}`
  }
  return unknowable
}

function without(value: unknown, unknowable: ReadonlySet<unknown>): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, unknowable))
  if (!isRecord(value)) return value
  const isUnknowable = (field: unknown): boolean =>
    [field].flat().some((item) => unknowable.has(item))
  return mapValues(omitBy(value, isUnknowable), (field) => without(field, unknowable))
}

/** A plain value is written as it is, unless a pattern would read it as something else, such as `">5"`. */
function toConstraint(name: string, value: unknown, tool: Tool): Constraint {
  const isPlain =
    isLeaf(value) && !needsEquals(value) && canDescribe({ [name]: value }, { [name]: value }, tool)
  return isPlain ? value : ({ equals: value } as Constraint)
}

/** Undefined if there is nothing to pin. */
export function pinsOf(
  call: CallEvent,
  tool: Tool,
  unknowable: ReadonlySet<Scalar>,
): ArgConstraints | undefined {
  const pinned = without(questionOf(call, tool), unknowable) as Args
  return isEqual(pinned, {})
    ? undefined
    : mapValues(pinned, (value, name) => toConstraint(name, value, tool))
}
