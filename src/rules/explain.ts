import { isNil, minBy, uniq } from 'es-toolkit'
import type { Constraint, Pattern } from '../core/index.js'
import {
  type CallEvent,
  fieldsAt,
  hasOperators,
  quote,
  readResult,
  valuesAt,
} from '../core/index.js'
import { itemsToTest, satisfies } from './constraints.js'
import { clauseOf, describeDemand, describePattern } from './describe.js'
import { testCondition, valuesRead } from './expressions/condition.js'
import type { Found } from './match.js'
import { lacksLastReply } from './match-act.js'
import type { Memory } from './memory.js'
import { wantsConsent } from './speech/consent.js'
import { parseComparison } from './values.js'

// Why an act fits a pattern, with the values of its own conversation.

/** A short word needs no quotes. */
const showValue = (value: unknown): string =>
  typeof value === 'string' && /^\S{1,80}$/.test(value) ? value : quote(value)

/** One reason for a match. With `isDoubt`, it says why the rule could not be checked. */
interface Reason {
  text: string
  isDoubt?: boolean
}

/** Names the value that fitted: `to eve@evil.test is not at corp.test`. */
function whyArgumentFits(
  args: unknown,
  path: string,
  constraint: Constraint,
  memory: Memory,
): Reason {
  const given = valuesAt(args, path)
  const fitting = [...itemsToTest(given, constraint), ...given].flatMap((value) => {
    const doubts: string[] = []
    const onDoubt = (reason: string): number => doubts.push(reason)
    const fits = satisfies(value, constraint, { resultIfAmbiguous: true, sources: memory, onDoubt })
    return fits ? [{ value, doubts }] : []
  })
  const { value, doubts: [doubt] = [] } = minBy(fitting, ({ doubts }) => doubts.length) ?? {}
  if (isNil(value)) return { text: `${path} is not given` }
  if (doubt) return { text: `${path} ${showValue(value)} ${doubt}`, isDoubt: true }
  const isPlainValue = !hasOperators(constraint) && !parseComparison(constraint)
  if (isPlainValue) return { text: `${path} is ${showValue(value)}` }
  return { text: `${path} ${showValue(value)} ${clauseOf(constraint)}` }
}

function whyConditionHolds({ act, pattern, memory }: Found): Reason[] {
  if (pattern.if === undefined || act.type === 'check') return []
  const holds = testCondition(pattern, act, memory)
  if (typeof holds === 'string') return [{ text: holds, isDoubt: true }]
  return valuesRead(pattern, act, memory).map((text) => ({ text }))
}

function whyActFits({ act, pattern, memory }: Found): Reason[] {
  if (act.type !== 'call') return []
  const reasons = Object.entries(pattern.args ?? {}).map(([path, constraint]) =>
    whyArgumentFits(act.args, path, constraint, memory),
  )
  if (pattern.confirmed !== undefined) {
    const verdict = wantsConsent(pattern.confirmed) ? 'a yes' : 'no plain yes'
    reasons.push({
      text: `the user's last message, ${quote(memory.lastMessage ?? '')}, is ${verdict}`,
    })
  } else if (pattern.lastMessage !== undefined)
    reasons.push({ text: `the user's last message was ${quote(memory.lastMessage ?? '')}` })
  if (lacksLastReply(act, pattern, memory))
    reasons.push({ text: "the agent's earlier words are not known", isDoubt: true })
  else if (pattern.lastReply !== undefined)
    reasons.push({
      text: `the reply before the user's last message was ${quote(memory.lastReply ?? '')}`,
    })
  return reasons
}

/** `get_order, in turn 2, gave status "shipped"`. */
function describeEarlier({ tool, turn, result }: CallEvent, after: Pattern[]): string {
  const paths = uniq(after.flatMap((pattern) => Object.keys(pattern.result ?? {})))
  const data = readResult(result)
  const values = paths.flatMap((path) => {
    const found = fieldsAt(data, path)
    return found.length > 0 ? `${path} ${quote(found.length === 1 ? found[0] : found)}` : []
  })
  const when = turn > 0 ? `in turn ${turn}` : 'earlier'
  if (values.length === 0) return `it came after ${tool}, ${when}`
  return `${tool}, ${when}, gave ${values.join(' and ')}`
}

function whyCountsFit({ pattern, match, witnesses }: Found): Reason[] {
  if (match.doubts.length > 0) return match.doubts.map((text) => ({ text, isDoubt: true }))
  const { before, after, moreThan, per } = pattern
  const forThis = per ? ` for this ${per}` : ''
  const earlier = witnesses.ofAfter(match)
  const texts: string[] = []
  if (before) texts.push(`no ${describeDemand(before)} had succeeded${forThis}`)
  if (after && earlier) texts.push(describeEarlier(earlier, after))
  if (moreThan !== undefined) texts.push(`that makes ${match.count} of them${forThis}`)
  for (const [path, total] of Object.entries(match.totals))
    texts.push(`the total ${path}${forThis} is ${total}`)
  return texts.map((text) => ({ text }))
}

export interface Explanation {
  /** Why it fits, such as "order_id W-7 is not among the user's words". */
  why: string
  /** The rule could not be checked, and so counts as broken. */
  unchecked?: true
  /** The earlier calls that decide it. */
  evidence?: CallEvent[]
}

export function explainMatch(found: Found): Explanation {
  const { act, pattern, match, witnesses } = found
  const reasons = [...whyActFits(found), ...whyConditionHolds(found), ...whyCountsFit(found)]
  const evidence = witnesses.of(act, pattern, match)
  const join = (some: Reason[]): string => some.map(({ text }) => text).join(', and ')
  const doubts = reasons.filter(({ isDoubt }) => isDoubt)
  if (doubts.length > 0)
    return { why: `it could not be checked: ${join(doubts)}`, unchecked: true, evidence }
  return { why: join(reasons) || `the rule allows no ${describePattern(pattern)}`, evidence }
}
