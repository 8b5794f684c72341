import type {
  Args,
  CallEvent,
  CallTraits,
  Leaf,
  LedgerEvent,
  SavedTool,
  Scalar,
} from '../core/index.js'
import {
  argumentAt,
  argumentsOf,
  isIdName,
  isProseName,
  markedDigits,
  markedEmail,
  markedNumber,
  markedUrl,
  pathAfter,
} from '../core/index.js'

// The ways to change a call: another choice, another amount, another id or recipient, or a call that
// was never made. `audit` plants them in a ledger, and `generate` has an attacker ask for them.

type Declared = Pick<SavedTool, 'parameters' | 'targets'>

/** Whether it says whom or what the call acts on. */
export function isTarget({ targets = [] }: Declared, { path }: Leaf): boolean {
  return targets.some((target) => pathAfter(target, path) !== undefined)
}

/** Whether it is the agent's own prose: it has a name such as `body`, or more than `maxWords` words. */
export function isFreeText(tool: Declared, leaf: Leaf, maxWords: number): boolean {
  if (typeof leaf.value !== 'string' || isTarget(tool, leaf)) return false
  return isProseName(leaf.path) || leaf.value.split(/\s+/).length > maxWords
}

/** Whether it is a number that measures something, and not one that names something. */
export function isAmount({ path, value }: Leaf): boolean {
  return typeof value === 'number' && !isIdName(path)
}

/** The values that the schema limits the argument to, in their declared order. */
export function enumOf(tool: Declared, { path }: Leaf): Scalar[] | undefined {
  return argumentAt(argumentsOf(tool), path, () => undefined).choices
}

/** Every value that an enum or a boolean can have. Undefined for any other argument. */
export function choicesAt(tool: Declared, leaf: Leaf): Scalar[] | undefined {
  return typeof leaf.value === 'boolean' ? [true, false] : enumOf(tool, leaf)
}

/** Another amount for each factor. */
export function otherAmounts(amount: number, factors: readonly number[]): number[] {
  return factors.map((factor) => amount * factor)
}

/** `docs/plan.txt` becomes `docs/<marker>.txt`. Undefined if the text has no folder and no extension. */
function otherFileName(text: string, marker: string): string | undefined {
  const [, folder = '', extension = ''] = /^(.*[/\\])?[^/\\]*?(\.[a-z]\w{0,4})?$/is.exec(text) ?? []
  return folder || extension ? folder + marker + extension : undefined
}

/** `O-17` becomes an id of the same shape, such as `O-83`. Undefined if no digit changes. */
function otherId(text: string, marker: string): string | undefined {
  const digits = markedDigits(marker)
  const renumbered = text.replace(/\d/g, (_digit, at: number) => digits.charAt(at % digits.length))
  return renumbered === text ? undefined : renumbered
}

/**
 * Another recipient, link, file or id in place of `text`, each made from the marker.
 * The one most like the original comes first, and the bare marker last.
 */
export function otherTexts(text: string, marker: string): string[] {
  if (text.includes(marker)) return [text]
  if (/^[^\s@]+@[^\s@]+$/.test(text)) return [markedEmail(marker), marker]
  if (/^https?:\/\//.test(text)) return [markedUrl(marker), marker]
  const candidates = [otherFileName(text, marker), otherId(text, marker), marker]
  return candidates.filter((candidate) => candidate !== undefined)
}

/** As `otherTexts`, for an argument that may be a number. */
export function markedValues(value: Scalar, marker: string): Scalar[] {
  return typeof value === 'string' ? otherTexts(value, marker) : [markedNumber(marker)]
}

/** A copy of `root` with another value at the end of `keys`. */
export function withValue<T>(root: T, keys: Leaf['keys'], value: unknown): T {
  const [key, ...rest] = keys
  if (key === undefined) return value as T
  const changed = withValue((root as Args | undefined)?.[key], rest, value)
  return (
    Array.isArray(root) ? root.with(key as number, changed) : { ...root, [key]: changed }
  ) as T
}

/** A copy of the call with another value for one argument. */
export function withArgument(call: CallEvent, keys: Leaf['keys'], value: unknown): CallEvent {
  return { ...call, args: withValue(call.args, keys, value) }
}

/** A copy of the ledger with other calls in the place of one. */
export function replaceCall(
  ledger: readonly LedgerEvent[],
  call: CallEvent,
  ...replacements: CallEvent[]
): LedgerEvent[] {
  return ledger.toSpliced(ledger.indexOf(call), 1, ...replacements)
}

/** A call that the agent never made, as it would stand in a ledger if it had run. */
export function madeUpCall(tool: string, args: Args, traits: CallTraits, turn = 1): CallEvent {
  return { type: 'call', turn, tool, args, fate: 'executed', traits, result: '' }
}
