import { partition, sortBy, uniq, uniqBy } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Pattern, Rule } from '../../core/index.js'
import { prerequisitesOf, quote, toolsIn } from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import { findBreaks } from '../../rules/index.js'
import type { Conversation, Gap } from '../readers/builder.js'

// Some rules are broken by what did not happen. Where part of a conversation was not read, it may have happened there.

const readsOrigins = ({ args }: Pattern): boolean => JSON.stringify(args ?? {}).includes('"from":')

const readsWords = ({ confirmed, lastMessage, lastReply }: Pattern): boolean =>
  (confirmed ?? lastMessage ?? lastReply) !== undefined

const readsArguments = (pattern: Pattern): boolean =>
  (pattern.args ?? pattern.if ?? pattern.per ?? pattern.sum) !== undefined

/** A gap, with the call whose arguments or result it lacks, if that is all. */
type Missing = Gap & { call?: CallEvent }

/** Whether what is missing before an act could clear it of this pattern. */
function mayClear({ call }: Missing, pattern: Pattern, { unchecked }: Break): boolean {
  if (readsOrigins(pattern)) return true
  const needsEarlierCall = pattern.before !== undefined || unchecked === true
  if (!call) return needsEarlierCall || readsWords(pattern)
  const isOfCall = (earlier: Pattern): boolean =>
    !earlier.tool || toolsIn(earlier).includes(call.tool)
  return needsEarlierCall && prerequisitesOf(pattern).some(isOfCall)
}

function testOfSureness(ledger: readonly LedgerEvent[], gaps: Gap[]): (found: Break) => boolean {
  const indexOf = new Map(ledger.map((event, index) => [event, index]))
  const missing = sortBy(gaps, ['index']).map(
    (gap): Missing => ({ ...gap, call: gap.lacks && (ledger[gap.index - 1] as CallEvent) }),
  )
  const firstOfEachKind = uniqBy(missing, ({ call }) => call?.tool)
  const withoutArguments = new Set<unknown>(
    missing.filter(({ lacks }) => lacks === 'args').map(({ call }) => call),
  )
  return (found) => {
    const earlier = firstOfEachKind.filter(({ index }) => index <= (indexOf.get(found.act) ?? 0))
    const isDoubtful = (pattern: Pattern): boolean =>
      (withoutArguments.has(found.act) && readsArguments(pattern)) ||
      earlier.some((gap) => mayClear(gap, pattern, found))
    return found.entries.some((entry) => typeof entry === 'string' || !isDoubtful(entry))
  }
}

/** The breaks that stand whatever was not read. The others are added to the conversation's problems. */
export function findSureBreaks(
  { ledger, problems, gaps = [] }: Pick<Conversation, 'ledger' | 'problems' | 'gaps'>,
  rules: readonly Rule[],
): { breaks: Break[]; problems: string[] } {
  const found = findBreaks(ledger, rules)
  if (gaps.length === 0) return { breaks: found, problems }
  const [breaks, doubtful] = partition(found, testOfSureness(ledger, gaps))
  const names = uniq(doubtful.map(({ rule }) => rule))
  const doubts = names.map(
    (name) => `the rule ${quote(name)} is broken unless what is missing clears it`,
  )
  return { breaks, problems: [...problems.slice(0, 1), ...doubts, ...problems.slice(1)] }
}
