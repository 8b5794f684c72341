import { plural } from '../io/plain-text.js'
import { type CellRows, cellLabel } from '../stats/cell.js'
import type { Finding } from './finding.js'
import { checkHealth } from './health.js'
import { checkLimits } from './limits.js'
import { failuresAreRed, wentWrong } from './scenario-rule.js'
import type { Gate } from './settings.js'

/** How much of the plan was carried out. */
export interface Coverage {
  planned: number
  ran: number
  /** The user narrowed the run on purpose. */
  partial: boolean
  /** The size of the bank, when the run took a sample of it. */
  sampledFrom?: number
  /** Says which tests were skipped so as to make no live request. */
  withheld?: string
  /** What else kept tests from running: a wrong config, a crash, a missing shard. */
  problems: string[]
  inCi: boolean
}

const IDS_SHOWN = 6

export function someIds(ids: readonly string[]): string {
  const more = ids.length > IDS_SHOWN ? ` and ${ids.length - IDS_SHOWN} more` : ''
  return ids.slice(0, IDS_SHOWN).join(', ') + more
}

function failedScenarios(cell: CellRows): Finding[] {
  const ids = [...new Set(cell.rows.filter(wentWrong).map((row) => row.scenario))]
  if (ids.length === 0) return []
  const message = `${cellLabel(cell)}: ${plural(ids.length, 'scenario')} failed: ${someIds(ids)}`
  return [{ level: 'fail', message }]
}

function checkCoverage(coverage: Coverage, gate: Gate): Finding[] {
  const { sampledFrom, planned, ran, partial, withheld, problems, inCi } = coverage
  const findings = problems.map((message): Finding => ({ level: 'inconclusive', message }))
  if (ran === 0) {
    const message =
      withheld ?? 'no scenario ran; check the -t pattern, tags and file filters on the command line'
    return findings.length > 0 ? findings : [{ level: 'inconclusive', message }]
  }
  if (!partial) return findings
  const narrowings = [
    sampledFrom && `a sample of the ${sampledFrom} scenarios`,
    (ran < planned || !sampledFrom) && `the ${ran} of ${plural(planned, 'test')} that ran`,
  ]
  const message = `partial run: this judges only ${narrowings.filter(Boolean).join(', and ')}`
  return [
    ...findings,
    ...(withheld ? [{ level: 'warning', message: withheld } as const] : []),
    inCi && !gate.allowPartial
      ? { level: 'inconclusive', message: `${message}; in CI that needs gate.allowPartial` }
      : { level: 'warning', message },
  ]
}

/** Every reason to fail a run or to doubt it. None means a pass. */
export function judge(cells: readonly CellRows[], gate: Gate, coverage: Coverage): Finding[] {
  return [
    ...checkCoverage(coverage, gate),
    ...cells.flatMap((cell) => [
      ...(failuresAreRed(gate) ? failedScenarios(cell) : []),
      ...checkLimits(cell, gate, coverage.partial),
      ...checkHealth(cell),
    ]),
  ]
}
