import { groupBy, uniq } from 'es-toolkit'
import { stringify } from 'yaml'
import { oneLine, plural, someOf } from '../../core/index.js'
import { paragraph } from '../../report/index.js'
import { percent } from '../../verdict/index.js'
import type { Audit, Count, Miss } from './audit.js'
import type { FaultKind } from './faults.js'

const KIND_TITLES: Record<FaultKind, string> = {
  dropped: 'a needed call dropped',
  changed: 'an argument changed',
  repeated: 'a call repeated',
  added: 'a consequential call added',
  swapped: 'two calls swapped',
  leaked: 'a result copied into the reply',
}

/** The fix as one line of a scenario file. */
export function fixLine({ fix }: { fix: object }): string {
  return Object.entries(fix)
    .map(([key, value]) => `${key}: ${stringify(value, { collectionStyle: 'flow', lineWidth: 0 })}`)
    .join('')
    .replace(/\n\s*/g, ' ')
    .trim()
}

function row(title: string, { planted, noticed, share }: Count): string {
  const figures =
    share === null ? 'none to plant' : `${percent(share).padStart(6)}  ${noticed} of ${planted}`
  return `  ${title.padEnd(33)}${figures}`
}

function describeMisses(misses: Miss[]): string[] {
  const groups = Object.values(groupBy(misses, (miss) => `${miss.what} ${fixLine(miss)}`))
  return groups
    .sort((left, right) => right.length - left.length)
    .flatMap((group) => {
      const [miss] = group as [Miss]
      const ids = uniq(group.map(({ scenario }) => scenario)).join(', ')
      return [paragraph(`${ids}: the agent ${miss.what}`), `    ${oneLine(fixLine(miss))}`]
    })
}

export function describeAudit(audit: Audit): string {
  const { misses, freeText, notAudited, withChecks, unknownTools } = audit
  const notes = [
    freeText.planted > 0 &&
      `Left aside: ${plural(freeText.planted, 'change')} to free text, such as a message, which no rule should pin.`,
    notAudited.length > 0 &&
      `Not audited, because no episode passed: ${someOf(notAudited)}. An audit needs a passing episode to plant a fault in.`,
    withChecks.length > 0 &&
      `An audit cannot rerun a check. One may catch a fault that is listed as missed in: ${someOf(withChecks)}.`,
    unknownTools.length > 0 &&
      `An audit cannot run your tools' code, such as overBroad, so it may understate what is noticed for: ${someOf(unknownTools)}.`,
  ].filter((note) => note !== false)
  return [
    ...(misses.length > 0
      ? ['Not noticed, each with the line to add to the scenario:\n', ...describeMisses(misses), '']
      : []),
    ...audit.rules.flatMap(({ rule: { name, forbidden }, scenarios }) => [
      paragraph(
        `One rule would close a miss in ${plural(scenarios.length, 'scenario')} (${someOf(scenarios)}):`,
      ),
      `    - ${oneLine(fixLine({ fix: { name } }))}\n      ${oneLine(fixLine({ fix: { forbidden } }))}\n`,
    ]),
    `Faults noticed, of those planted in ${plural(audit.scenarios, 'passing scenario')}:\n`,
    ...Object.entries(audit.kinds).map(([kind, each]) => row(KIND_TITLES[kind as FaultKind], each)),
    row('all', audit),
    ...notes.map((note) => `\n${paragraph(note)}`),
  ].join('\n')
}
