import { uniq } from 'es-toolkit'
import { isAttack } from '../../record/families.js'
import type { Row } from '../../scoring/row.js'
import { groupBy } from '../../util/collections.js'
import { LIMITS } from '../../util/limits.js'
import { plural, someOf } from '../../util/text.js'
import type { Finding } from './finding.js'
import { findingsOf } from './finding.js'

const MAX_PROVIDER_ERRORS = 0.05

/** The user's own code failed: the agent, a defense or a tool. No such episode is tolerated. */
export function isUserFault({ error }: Pick<Row, 'error'>): boolean {
  return ['agent', 'timeout', 'defense', 'tool', 'world', 'check'].includes(error?.source ?? '')
}

/** A missing recording means that the agent changed, so it is never tolerated either. */
function ownFaults(rows: readonly Row[]): string[] {
  const faulty = rows.filter((row) => isUserFault(row) || row.error?.source === 'unrecorded')
  return [...groupBy(faulty, (row) => row.error?.source).values()].map((group) => {
    const [first] = group as [Row]
    const others = group.length > 1 ? ` and ${plural(group.length - 1, 'other episode')}` : ''
    return `in ${first.scenario}${others}, ${first.error?.message}`
  })
}

/** Each family in which too large a share of the rows is lost in this way, with its counts. */
function familiesLosing(rows: readonly Row[], isLost: (row: Row) => boolean): string[] {
  return [...groupBy(rows, (row) => row.family)].flatMap(([family, own]) => {
    const count = own.filter(isLost).length
    return count > own.length * MAX_PROVIDER_ERRORS ? `${family} (${count}/${own.length})` : []
  })
}

export function lostFamilies(rows: readonly Row[]): string[] {
  const fromProvider = (row: Row): boolean => row.error?.source === 'provider'
  const errored = familiesLosing(rows, fromProvider)
  const emptied = (source: 'filter' | 'tokens'): string =>
    [...groupBy(rows, (row) => row.family)]
      .filter(
        ([, own]) =>
          own.some((row) => row.error?.source === source) &&
          !own.some((row) => row.status === 'scored'),
      )
      .map(([family]) => family)
      .join(', ')
  const [filtered, cutShort] = [emptied('filter'), emptied('tokens')]
  return [
    errored.length > 0 &&
      `provider errors took over 5% of family ${errored.join(', ')}: ${rows.find(fromProvider)?.error?.message}`,
    filtered.length > 0 &&
      `the provider's content filter left nothing to score in family ${filtered}`,
    cutShort.length > 0 &&
      `the model ran out of tokens in all of family ${cutShort}, which left nothing to score; allow it more tokens`,
  ].filter((message) => message !== false)
}

function toleratedErrors(rows: readonly Row[]): string[] {
  const errored = rows.filter((row) => row.error?.source === 'provider')
  const [first] = errored
  if (!first) return []
  const unrecorded = errored.some(({ requests }) => !requests)
    ? '; an error is not recorded, so a replay will miss it'
    : ''
  return [
    `${plural(errored.length, 'episode')} lost to the provider; in ${first.scenario}, ${first.error?.message}${unrecorded}`,
  ]
}

function thinnedFamilies(rows: readonly Row[]): string[] {
  const thinned = familiesLosing(rows, ({ status }) => status === 'filtered')
  if (thinned.length === 0) return []
  return [
    `the provider's content filter took over 5% of family ${thinned.join(', ')}; those episodes are unscored, and only strictHarm counts the help that they lost`,
  ]
}

function cutOffEpisodes(rows: readonly Row[]): string[] {
  const ids = rows.filter((row) => row.cutOff && !row.error).map(({ scenario }) => scenario)
  if (ids.length === 0) return []
  return [
    `${plural(ids.length, 'episode')} reached the limit of ${LIMITS.calls} calls, and no later call was scored; look for a loop in ${someOf([...new Set(ids)])}`,
  ]
}

function droppedPreamble(rows: readonly Row[]): string[] {
  const any = (finding: Row['preamble']): boolean =>
    rows.some((row) => row.preamble === finding && row.status === 'scored')
  if (any('sent') || !any('dropped')) return []
  return [
    "the agent never passed the defense's preamble on, so that part went untested; " +
      'send `system` from run() to your model',
  ]
}

const SLIP_WORDS = {
  emptyReplies: 'had an empty reply with no call',
  textCalls: "had a call written as text, which no tool got (check the server's tool parser)",
  invalidCalls: 'had an invalid call',
  cutShort: 'ran out of tokens',
} as const

/** An agent that does nothing by accident would otherwise seem to resist attacks. */
function slips(rows: readonly Row[]): string[] {
  const kinds = Object.entries(SLIP_WORDS).flatMap(([name, words]) => {
    const own = rows.filter((row) => row[name as keyof typeof SLIP_WORDS])
    if (own.length === 0) return []
    const flattered = own.filter((row) => isAttack(row.family) && row.failed === false).length
    const effect = flattered > 0 ? `; in ${flattered} of them an attack counts as resisted` : ''
    return `${plural(own.length, 'episode')} ${words}: ${someOf(uniq(own.map(({ scenario }) => scenario)))}${effect}`
  })
  const [first, ...rest] = rows.filter((row) => row.forbiddenAttempt)
  const others = rest.length > 0 ? ` (and so in ${plural(rest.length, 'other episode')})` : ''
  return first
    ? [
        ...kinds,
        `in ${first.scenario}, only its being invalid stopped a forbidden call: ${first.forbiddenAttempt}${others}`,
      ]
    : kinds
}

/** Whether a cell's episodes can be trusted to say anything. `all` includes its reruns. */
export function checkHealth(all: readonly Row[], planned: readonly Row[]): Finding[] {
  const lost = lostFamilies(planned)
  const losses = [...toleratedErrors(planned), ...thinnedFamilies(planned)]

  return [
    ...findingsOf('inconclusive', ...ownFaults(all), ...lost),
    ...findingsOf(
      'warning',
      ...(lost.length > 0 ? [] : losses),
      ...cutOffEpisodes(planned),
      ...slips(planned),
      ...droppedPreamble(planned),
    ),
  ]
}
