import { describeCounts } from '../gate/headline.js'
import type { Failure, Summary } from '../gate/summary.js'

/** What happened, and in which trial if there were several. */
export function describeFailure({ what, kind, trial }: Failure, { plan }: Summary): string {
  return `${what}${plan.trials > 1 ? ` (trial ${trial})` : ''}${kind === 'drifted' ? ', as part of a drift' : ''}`
}

/** "baseline passed 5 of 5; now failed 8 of 8". Empty for a lone trial with no baseline. */
export function describeRecord({ before, now }: Failure): string {
  if (before) return `baseline ${describeCounts(before, now)}`
  return now?.of === 1 ? '' : describeCounts(before, now)
}

/** The failure's evidence as labelled lines: what was expected, and what happened. */
export function evidenceLines({ evidence }: Failure): [label: string, text: string][] {
  const [, actual = evidence, expected] = /^(.*); expected (.*)$/s.exec(evidence) ?? []
  const lines: [string, string | undefined][] = [
    ['expected', expected],
    ['actual', actual],
  ]
  return lines.filter((line): line is [string, string] => Boolean(line[1]))
}
