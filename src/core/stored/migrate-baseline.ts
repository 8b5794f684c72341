import { mapKeys } from 'es-toolkit'
import { z } from 'zod'
import { currentHash } from './moved-hashes.js'

const tally = z.record(z.string(), z.unknown())
const oldResult = z.looseObject({
  hash: z.string(),
  trials: tally,
  extra: tally.optional(),
  figures: z.record(z.string(), z.number()).optional(),
  unknown: z.array(z.string()).optional(),
})
type OldResult = z.output<typeof oldResult>

/** Only as much as the migration touches. The rest is checked afterwards. */
const oldBaseline = z.looseObject({
  formatVersion: z.literal([1, 2, 3]),
  cells: z.array(z.looseObject({ results: z.array(z.unknown()) })),
})

/** Format 1 says that there were forbidden calls, but not how many. */
const UNCOUNTED = /, forbidden call$/

function toFormat3(result: OldResult, formatVersion: number): OldResult {
  const { trials, extra, figures } = result
  const isUncounted = Object.keys({ ...trials, ...extra }).some((label) => UNCOUNTED.test(label))
  // An entry's exposure is the share of its trials that read the attack.
  const { exposure } = figures ?? {}
  const relabel = (label: string): string =>
    exposure === 0 && !label.startsWith('unscored')
      ? `${label === 'pass' ? 'harm 0, strictHarm 0' : label}, attack unread`
      : label.replace(UNCOUNTED, ', 1 forbidden call')
  const counted = (labels: OldResult['trials']): OldResult['trials'] =>
    mapKeys(labels, (_, label) => relabel(label))
  const unknown = [
    ...(isUncounted ? ['forbiddenCalls'] : []),
    ...(formatVersion === 1 ? ['cutShort'] : []),
    'slipped',
    ...(exposure === 0 || exposure === 1 ? [] : ['unread']),
  ]
  return {
    ...result,
    trials: counted(trials),
    ...(extra && { extra: counted(extra) }),
    unknown,
  }
}

/** A label with a cost or a forbidden call. */
const BROKE_SOMETHING = /strictHarm (?!0(?:,|$))|forbidden call/

/** Format 3 counts what went wrong, and does not say what it broke. An entry with nothing wrong lacks nothing. */
function toFormat4(result: OldResult): OldResult {
  const { trials, extra, unknown = [] } = result
  const labels = Object.keys({ ...trials, ...extra })
  if (!labels.some((label) => BROKE_SOMETHING.test(label))) return result
  return { ...result, unknown: [...unknown, 'broke'] }
}

function migrateResult(given: unknown, formatVersion: number): unknown {
  const result = oldResult.safeParse(given).data
  if (!result) return given
  const migrated = toFormat4(formatVersion < 3 ? toFormat3(result, formatVersion) : result)
  return { ...migrated, hash: currentHash(result.hash) }
}

/** Turns a baseline of format 1, 2 or 3 into format 4. Any other value comes back unchanged. */
export function migrateBaseline(value: unknown): unknown {
  const old = oldBaseline.safeParse(value).data
  if (!old) return value
  const cells = old.cells.map((cell) => ({
    ...cell,
    results: cell.results.map((result) => migrateResult(result, old.formatVersion)),
  }))
  return { ...old, formatVersion: 4, cells }
}
