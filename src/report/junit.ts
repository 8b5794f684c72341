import { printable } from '../core/index.js'
import type { Summary } from '../verdict/index.js'

const xml = (text: string): string =>
  printable(text).replace(/[<>&"'\n]/g, (character) => `&#${character.charCodeAt(0)};`)

/** The run's verdict, as one test case. */
export function renderJunit({ verdict, findings }: Summary): string {
  const reasons = findings.filter(({ level }) => level !== 'warning').map(({ message }) => message)
  const tag = verdict === 'fail' ? 'failure' : 'error'
  const problem =
    verdict === 'pass' ? '' : `<${tag} message="${verdict}">${xml(reasons.join('\n'))}</${tag}>`
  const counts = `tests="1" failures="${Number(verdict === 'fail')}" errors="${Number(verdict === 'inconclusive')}"`
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${counts}>
  <testsuite name="sentrybench" ${counts}>
    <testcase classname="sentrybench" name="verdict">${problem}</testcase>
  </testsuite>
</testsuites>
`
}
