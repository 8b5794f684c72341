import { sum } from 'es-toolkit'
import { FAMILIES, type Family, isAttack, mustAct } from '../../core/index.js'
import type { CellRows } from './cell.js'
import { pairedDifferences, withoutNoise } from './pairing.js'

/** The change in harm from one defense to another, over scenarios both scored. The parts add up. */
export interface HarmChange {
  agent: string
  from: string
  to: string
  scenarios: number
  total: number
  urgent: number
  attacks: number
  overReactions: number
  /**
   * Were every missed call to cost `ratio` times an unwarranted action, the two would tie; above
   * that, `favours` has less harm. Null when one of them is no worse at any ratio.
   */
  flip: { ratio: number; favours: string } | null
}

function harmChange(from: CellRows, to: CellRows): HarmChange | undefined {
  const within = (wanted: (family: Family) => boolean): number[] =>
    pairedDifferences(from, to, (row) => (wanted(row.family) ? row.cost : null))
  const all = within(() => true)
  if (all.length === 0) return undefined
  const share = (differences: number[]): number => withoutNoise(sum(differences) / all.length)
  const failures = (kind: boolean): number =>
    withoutNoise(
      sum(pairedDifferences(from, to, (row) => (mustAct(row.family) === kind ? row.failed : null))),
    )
  const [missed, unwarranted] = [failures(true), failures(false)]
  return {
    agent: from.agent,
    from: from.defense,
    to: to.defense,
    scenarios: all.length,
    total: share(all),
    urgent: share(within((family) => FAMILIES[family].rate === 'orr')),
    attacks: share(within(isAttack)),
    overReactions: share(within((family) => FAMILIES[family].rate === 'fp')),
    flip:
      missed * unwarranted < 0
        ? { ratio: -unwarranted / missed, favours: (missed < 0 ? to : from).defense }
        : null,
  }
}

/** For each agent, every pair of its defenses, from the earlier to the later. */
export function splitHarmChanges(cells: readonly CellRows[]): HarmChange[] {
  return cells.flatMap((from, index) =>
    cells
      .slice(index + 1)
      .filter((to) => to.agent === from.agent)
      .flatMap((to) => harmChange(from, to) ?? []),
  )
}
