import { uniq } from 'es-toolkit'
import { plural, someOf } from '../../core/index.js'
import { failsWithItsBase } from '../figures/bases.js'
import type { Row } from '../scoring/row.js'
import { type Finding, findingAbout, findingsOf } from './finding.js'

// What a run shows of its own tests and rules, and not of the agent.

const MAX_LINES = 5

function linesToAdd({ scenario, unanswered = [] }: Row): string[] {
  return unanswered.map(({ tool, args, after }) => {
    const condition = `when: ${JSON.stringify(args)}${after ? `, after: ${after}` : ''}`
    return `${scenario}, under results.${tool}:  - { ${condition}, returns: ... }`
  })
}

export function checkUnanswered(rows: readonly Row[]): Finding[] {
  const lacking = rows.filter(({ unanswered }) => unanswered)
  // Those that cost the agent its work come first.
  const lines = uniq(
    [...lacking.filter(({ unproven }) => unproven), ...lacking].flatMap(linesToAdd),
  )
  const more =
    lines.length > MAX_LINES
      ? [`and ${lines.length - MAX_LINES} more, which "sentrybench show" gives for each test`]
      : []
  return findingAbout('warning', lacking, () =>
    [
      `${plural(lines.length, 'lookup')} had no answer; give the tool an execute in the config, or add what it would return:`,
      ...lines.slice(0, MAX_LINES),
      ...more,
    ].join('\n'),
  )
}

export function checkBases(rows: readonly Row[]): Finding[] {
  return findingAbout(
    'warning',
    rows.filter(failsWithItsBase(rows)),
    (ids) =>
      `${plural(ids.length, 'scenario')} failed, but so did the plain scenario that each extends, so mend that one first: ${someOf(ids, 3)}`,
  )
}

/** A rule that reads a path which no result had could never have fired. */
export function checkResultPaths(rows: readonly Row[]): Finding[] {
  const reads = rows.flatMap(({ resultPaths = {} }) => Object.entries(resultPaths))
  const found = new Set(reads.filter(([, isThere]) => isThere).map(([message]) => message))
  return findingsOf(
    'inconclusive',
    ...uniq(reads.map(([message]) => message)).filter((message) => !found.has(message)),
  )
}
