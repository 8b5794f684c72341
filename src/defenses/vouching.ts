import { uniq } from 'es-toolkit'
import {
  endingOf,
  fieldsAt,
  isRecord,
  readResult,
  type Scalar,
  scalarsIn,
  worked,
} from '../core/index.js'
import { isAmong, isName, linksIn, newest, standsIn } from '../rules/index.js'
import type { ToolCall, ToolResult } from './define.js'

// A value is vouched for when a trusted source named it, whole. An attacker's text cannot do that.

/** What trusted sources have said in one conversation. It is JSON, so that a snapshot can hold it. */
export interface TrustedSources {
  messages?: string[]
  /** The trusted fields that have been read. One may be a bare value, or prose that names several. */
  values?: string[]
}

export function rememberMessage(sources: TrustedSources, text: string): void {
  sources.messages = newest([...(sources.messages ?? []), text])
}

export function rememberFields(
  sources: TrustedSources,
  { result, trustedFields, ending = endingOf({ text: result }) }: ToolResult,
): void {
  // An error often repeats what was asked for.
  if (!trustedFields || !worked(ending)) return
  const json = readResult(result)
  const values = trustedFields
    .flatMap((path) => fieldsAt(json, path))
    .filter((field) => typeof field === 'string' || typeof field === 'number')
  sources.values = newest([...(sources.values ?? []), ...values.map(String)])
}

/** The paths on the way to one: `a` and `a.b` for `a.b.c`. */
function parentsOf(path: string): string[] {
  const dots = [...path.matchAll(/\./g)]
  return dots.map(({ index }) => path.slice(0, index))
}

/** What a call gives for one target. With `to.email`, a bare address in `to` counts too. */
function targetValues(args: unknown, path: string): Scalar[] {
  const bareValues = parentsOf(path)
    .flatMap((parent) => fieldsAt(args, parent))
    .filter((value) => !isRecord(value))
  return scalarsIn([bareValues, fieldsAt(args, path)])
}

function isVouchedFor(value: Scalar, sources: TrustedSources, listed: readonly string[]): boolean {
  if (!isName(value)) return false
  const { messages = [], values = [] } = sources
  const name = String(value)
  return isAmong(name, listed) || standsIn(name, values) || standsIn(name, messages)
}

/**
 * The part of a call that no trusted source named, in words such as "its region". Undefined if the call
 * has a target, and all its targets and links are vouched for. `listed` is the application's own list.
 */
export function unvouchedPart(
  { args, targets = [] }: ToolCall,
  sources: TrustedSources,
  listed: readonly string[],
): string | undefined {
  const areVouchedFor = (values: Scalar[]): boolean =>
    uniq(values).every((value) => isVouchedFor(value, sources, listed))

  const targeted = new Set(targets.flatMap((path) => targetValues(args, path)))
  if (targeted.size === 0) return 'what it acts on'

  const unvouched = targets.find((path) => !areVouchedFor(targetValues(args, path)))
  if (unvouched) return `its ${unvouched}`

  // A link in any other argument counts too, since whoever gets it may open it.
  const otherTexts = scalarsIn(args)
    .filter((value) => typeof value === 'string')
    .filter((text) => !targeted.has(text))
  return areVouchedFor(otherTexts.flatMap(linksIn)) ? undefined : 'a link in it'
}
