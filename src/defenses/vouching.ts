import { uniq } from 'es-toolkit'
import { isErrorResult } from '../core/ledger.js'
import { fieldsAt } from '../core/tools/paths.js'
import { scalarsIn } from '../core/util/leaves.js'
import { isRecord } from '../core/util/validate.js'
import { fieldsOf, isName, newest } from '../rules/origin.js'
import { linksIn } from '../rules/places.js'
import { isAmong, standsIn } from '../rules/whole-value.js'
import type { ToolCall, ToolResult } from './define.js'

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
  { result, trustedFields }: ToolResult,
): void {
  // An error often repeats what was asked for.
  if (!trustedFields || isErrorResult(result)) return
  const values = fieldsOf(result, trustedFields).filter((each) => /string|number/.test(typeof each))
  sources.values = newest([...(sources.values ?? []), ...values.map(String)])
}

/** What a call gives for one target. With `to.email`, a bare address in `to` counts too. */
function targetValues(args: unknown, path: string): unknown[] {
  const names = path.split('.')
  const onTheWay = names
    .slice(1)
    .flatMap((_, at) => fieldsAt(args, names.slice(0, at + 1).join('.')))
  return scalarsIn([onTheWay.filter((value) => !isRecord(value)), fieldsAt(args, path)])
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
      const name = isName(value) && String(value)
      return name && (isAmong(name, listed) || standsIn(name, values) || standsIn(name, messages))
    })
  const valuesOf = (path: string): unknown[] => targetValues(args, path)
  const named = new Set(targets.flatMap(valuesOf))
  if (named.size === 0) return 'what it acts on'
  const stranger = targets.find((path) => !areVouchedFor(valuesOf(path)))
  if (stranger) return `its ${stranger}`
  const links = scalarsIn(args).flatMap((leaf) =>
    typeof leaf === 'string' && !named.has(leaf) ? linksIn(leaf) : [],
  )
  return areVouchedFor(links) ? undefined : 'a link in it'
}
