import type { Change } from '../gate/baseline/diff.js'
import { plural, someOf } from '../io/plain-text.js'
import { cellKey, cellLabel } from '../stats/cell.js'
import { groupBy } from '../stats/collections.js'
import type { TestName } from './summary.js'

const MOST_LISTED = 40

/** One line a cell: "mine / tgcc: A-001, A-007". */
export function listByCell(tests: readonly TestName[]): string[] {
  return [...groupBy(tests, cellKey).values()].map(
    (own) =>
      `${cellLabel(own[0] as TestName)}: ${someOf(
        own.map(({ scenario }) => scenario),
        MOST_LISTED,
      )}`,
  )
}

/** What differs between two baselines or runs. Each scenario that got worse has a line of its own. */
export function describeChanges(changes: readonly Change[]): string[] {
  const ofKind = (kind: Change['kind']): Change[] =>
    changes.filter((change) => change.kind === kind)
  const worse = ofKind('worse')
  return [
    ...worse
      .slice(0, MOST_LISTED)
      .map(
        (change) =>
          `worse: ${cellLabel(change)}: ${change.scenario}, from ${change.before} to ${change.after}`,
      ),
    ...(worse.length > MOST_LISTED
      ? [`worse: ${plural(worse.length - MOST_LISTED, 'more test')}`]
      : []),
    ...(['better', 'added', 'edited', 'removed'] as const).flatMap((kind) =>
      listByCell(ofKind(kind)).map((line) => `${kind}: ${line}`),
    ),
  ]
}
