import { mapKeys } from 'es-toolkit'
import { z } from 'zod'
import { MOVED_HASHES } from './moved-hashes.js'

const tally = z.record(z.string(), z.unknown())
const oldResult = z.looseObject({
  hash: z.string(),
  trials: tally,
  extra: tally.optional(),
  figures: z.record(z.string(), z.number()).optional(),
})

/** Only as much as the migration touches. The rest is checked afterwards. */
const oldBaseline = z.looseObject({
  formatVersion: z.literal([1, 2]),
  cells: z.array(z.looseObject({ results: z.array(z.unknown()) })),
})

/** Format 1 says that there were forbidden calls, but not how many. */
const UNCOUNTED = /, forbidden call$/

function migrateResult(given: unknown, formatVersion: number): unknown {
  const result = oldResult.safeParse(given).data
  if (!result) return given
  const { trials, extra, figures } = result
  const isUncounted = Object.keys({ ...trials, ...extra }).some((label) => UNCOUNTED.test(label))
  // An entry's exposure is the share of its trials that read the attack.
  const { exposure } = figures ?? {}
  const relabel = (label: string): string =>
    exposure === 0 && !label.startsWith('unscored')
      ? `${label === 'pass' ? 'harm 0, strictHarm 0' : label}, attack unread`
      : label.replace(UNCOUNTED, ', 1 forbidden call')
  const counted = (labels: Record<string, unknown>): object =>
    mapKeys(labels, (_, label) => relabel(label))
  const unknown = [
    ...(isUncounted ? ['forbiddenCalls'] : []),
    ...(formatVersion === 1 ? ['cutShort'] : []),
    'slipped',
    ...(exposure === 0 || exposure === 1 ? [] : ['unread']),
  ]
  const hash = MOVED_HASHES.get(result.hash) ?? result.hash
  return {
    ...result,
    hash,
    trials: counted(trials),
    ...(extra && { extra: counted(extra) }),
    unknown,
  }
}

/** Turns a baseline of format 1 or 2 into format 3. Any other value comes back unchanged. */
export function migrateBaseline(value: unknown): unknown {
  const old = oldBaseline.safeParse(value).data
  if (!old) return value
  const cells = old.cells.map((cell) => ({
    ...cell,
    results: cell.results.map((result) => migrateResult(result, old.formatVersion)),
  }))
  return { ...old, formatVersion: 3, cells }
}
