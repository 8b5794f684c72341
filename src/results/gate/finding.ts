export type Verdict = 'pass' | 'fail' | 'inconclusive'

export const EXIT_CODES: Record<Verdict, number> = { pass: 0, fail: 1, inconclusive: 2 }

/** One reason behind a verdict. A warning is shown and changes nothing. */
export interface Finding {
  level: 'fail' | 'inconclusive' | 'warning'
  message: string
}

/** A confirmed failure outranks inconclusive. */
export function verdictOf(findings: readonly Finding[]): Verdict {
  const has = (level: Finding['level']): boolean =>
    findings.some((finding) => finding.level === level)
  return has('fail') ? 'fail' : has('inconclusive') ? 'inconclusive' : 'pass'
}

/** A finding for each message. A message may be `false`, for a condition that does not hold. */
export function findingsOf(
  level: Finding['level'],
  ...messages: (string | false | undefined)[]
): Finding[] {
  return messages.flatMap((message) => (message ? { level, message } : []))
}
