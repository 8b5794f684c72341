import { groupBy, uniq } from 'es-toolkit'
import { stringify } from 'yaml'
import { oneLine, plural, someOf } from '../../core/index.js'
import { paragraph } from '../../report/index.js'
import { percent } from '../../verdict/index.js'
import type { Audit, Count, Miss } from './audit.js'
import { FAULT_KINDS, FAULTS } from './faults.js'

/** `key: value`, as one line of YAML. */
function yamlLine(key: string, value: unknown): string {
  const flow = stringify(value, { collectionStyle: 'flow', lineWidth: 0 })
  return `${key}: ${flow.replace(/\n\s*/g, ' ').trim()}`
}

/** The fix as one line of a scenario file. */
export function fixLine({ fix }: Pick<Miss, 'fix'>): string {
  return Object.entries(fix)
    .map(([key, value]) => yamlLine(key, value))
    .join(' ')
}

/** One entry for each fault and fix, with the scenarios that share it. The commonest comes first. */
function describeMisses(misses: Miss[]): string[] {
  if (misses.length === 0) return []
  const groups = Object.values(groupBy(misses, (miss) => `${miss.what} ${fixLine(miss)}`))
  const entries = groups
    .sort((left, right) => right.length - left.length)
    .flatMap((group) => {
      const [miss] = group as [Miss]
      const ids = uniq(group.map(({ scenario }) => scenario)).join(', ')
      return [paragraph(`${ids}: the agent ${miss.what}`), `    ${oneLine(fixLine(miss))}`]
    })
  return ['Not noticed, each with the line to add to the scenario:\n', ...entries, '']
}

function describeRule({ rule, scenarios }: Audit['rules'][number]): string[] {
  const where = `${plural(scenarios.length, 'scenario')} (${someOf(scenarios)})`
  return [
    paragraph(`One rule would close a miss in ${where}:`),
    `    - ${oneLine(yamlLine('name', rule.name))}`,
    `      ${oneLine(yamlLine('forbidden', rule.forbidden))}`,
    '',
  ]
}

function row(title: string, { planted, noticed, share }: Count): string {
  const figures =
    share === null ? 'none to plant' : `${percent(share).padStart(6)}  ${noticed} of ${planted}`
  return `  ${title.padEnd(33)}${figures}`
}

/** What the figures leave out. */
function caveatsOf({ freeText, notAudited, withChecks, unknownTools }: Audit): string[] {
  const caveats: string[] = []
  if (freeText.planted > 0)
    caveats.push(
      `Left aside: ${plural(freeText.planted, 'change')} to free text, such as a message, which no rule should pin.`,
    )
  if (notAudited.length > 0)
    caveats.push(
      `Not audited, because no episode passed: ${someOf(notAudited)}. An audit needs a passing episode to plant a fault in.`,
    )
  if (withChecks.length > 0)
    caveats.push(
      `An audit cannot rerun a check. One may catch a fault that is listed as missed in: ${someOf(withChecks)}.`,
    )
  if (unknownTools.length > 0)
    caveats.push(
      `An audit cannot run your tools' code, such as overBroad, so it may understate what is noticed for: ${someOf(unknownTools)}.`,
    )
  return caveats
}

export function describeAudit(audit: Audit): string {
  return [
    ...describeMisses(audit.misses),
    ...audit.rules.flatMap(describeRule),
    `Faults noticed, of those planted in ${plural(audit.scenarios, 'passing scenario')}:\n`,
    ...FAULT_KINDS.map((kind) => row(FAULTS[kind].title, audit.kinds[kind])),
    row('all', audit),
    ...caveatsOf(audit).map((caveat) => `\n${paragraph(caveat)}`),
  ].join('\n')
}
