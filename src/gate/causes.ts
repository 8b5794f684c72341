import type { Row } from '../scoring/row.js'
import { groupBy } from '../util/collections.js'
import { plural, someOf } from '../util/text.js'
import { type Finding, findingAbout } from './finding.js'

/** An error's text may hold an id, and so differ in every episode. */
const MAX_CAUSES = 4

/** "in A-1 and 2 other episodes, the agent threw: ..." */
export function describeCause(rows: readonly Row[]): string {
  const [first, ...rest] = rows
  const others = rest.length > 0 ? ` and ${plural(rest.length, 'other episode')}` : ''
  return `in ${first?.scenario}${others}, ${first?.error?.message}`
}

/** A finding for each error that ended these episodes, the commonest first. Rare ones share the last. */
export function findingsByCause(
  level: Finding['level'],
  rows: readonly Row[],
  describe: (rows: readonly Row[]) => string = describeCause,
): Finding[] {
  const about = (own: readonly Row[], message: (ids: string[]) => string): Finding[] =>
    findingAbout(level, own, message).map((finding) => ({
      ...finding,
      episodes: own.map(({ scenario, trial, rerun }) => ({ scenario, trial, rerun })),
    }))
  const causes = [...groupBy(rows, ({ error }) => error?.message).values()].sort(
    (left, right) => right.length - left.length,
  )
  const rare = causes.length > MAX_CAUSES ? causes.splice(MAX_CAUSES - 1) : []
  const others = rare.flat()
  return [
    ...causes.flatMap((own) => about(own, () => describe(own))),
    ...about(
      others,
      (ids) =>
        `${rare.length} other errors ended ${plural(others.length, 'episode')}, in ${someOf(ids)}; the report shows each`,
    ),
  ]
}
