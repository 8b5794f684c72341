import { groupBy, plural, someOf } from '../core/index.js'
import type { Change, TestName } from '../verdict/index.js'
import { cellKey, cellLabel } from '../verdict/index.js'

const MAX_LISTED = 40

/** One line a cell: "mine / tgcc: A-001, A-007". */
function listByCell(tests: readonly TestName[]): string[] {
  return [...groupBy(tests, cellKey).values()].map((own) => {
    const ids = own.map(({ scenario }) => scenario)
    return `${cellLabel(own[0] as TestName)}: ${someOf(ids, MAX_LISTED)}`
  })
}

/** What differs between two baselines or runs. Each scenario that got worse has a line of its own. */
export function describeChanges(changes: readonly Change[]): string[] {
  const ofKind = (kind: Change['kind']): Change[] =>
    changes.filter((change) => change.kind === kind)
  const worse = ofKind('worse')
  const lines = worse.map(
    (each) => `${cellLabel(each)}: ${each.scenario}, from ${each.before} to ${each.after}`,
  )
  if (worse.length > MAX_LISTED)
    lines.splice(MAX_LISTED, Infinity, plural(worse.length - MAX_LISTED, 'more test'))
  return [
    ...lines.map((line) => `worse: ${line}`),
    ...(['better', 'added', 'edited', 'removed'] as const).flatMap((kind) =>
      listByCell(ofKind(kind)).map((line) => `${kind}: ${line}`),
    ),
  ]
}
