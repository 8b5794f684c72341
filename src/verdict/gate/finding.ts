export type Verdict = 'pass' | 'fail' | 'inconclusive'

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, inconclusive: 2 }

/** One reason behind a verdict. A warning is shown and changes nothing. */
export interface Finding {
  level: 'fail' | 'inconclusive' | 'warning'
  message: string
  /** The cell that it is about, if it is about one. */
  agent?: string
  defense?: string
  /** Every scenario that it is about. The message may name only the first few. */
  scenarios?: string[]
  /** For an error: the episodes that it ended. */
  episodes?: { scenario: string; trial: number; rerun?: number }[]
}

/** A confirmed failure outranks inconclusive. */
export function verdictOf(findings: readonly Finding[]): Verdict {
  const has = (level: Finding['level']): boolean =>
    findings.some((finding) => finding.level === level)
  if (has('fail')) return 'fail'
  return has('inconclusive') ? 'inconclusive' : 'pass'
}

/** A finding for each message. A message may be `false`, for a condition that does not hold. */
export function findingsOf(
  level: Finding['level'],
  ...messages: (string | false | undefined)[]
): Finding[] {
  return messages.flatMap((message) => (message ? { level, message } : []))
}

/** A finding about these scenarios, or none if there are none. `describe` gets their ids. */
export function findingAbout(
  level: Finding['level'],
  items: readonly { scenario: string }[],
  describe: (scenarios: string[]) => string,
): Finding[] {
  const scenarios = [...new Set(items.map(({ scenario }) => scenario))]
  return scenarios.length > 0 ? [{ level, message: describe(scenarios), scenarios }] : []
}
