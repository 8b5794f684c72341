import type { Pattern } from '../core/index.js'
import { isCallPattern, MARK_NAMES, quote } from '../core/index.js'
import { sourcesIn } from './constraints.js'
import { expressionProblem } from './expressions/expression.js'
import { comparesNumbers } from './values.js'

// Which keys of a pattern go together, and where. Each problem reads on from the pattern's place.

/** The key that a pattern is written under. */
export type Place = 'required' | 'task' | 'allowed' | 'forbidden' | 'before' | 'after'

export const isPrerequisite = (place: Place): boolean => place === 'before' || place === 'after'

/** Why a pattern of the right shape is refused in this place, if it is. */
export function patternProblem(pattern: Pattern, place: Place): string | undefined {
  return (
    misplacedKey(pattern, place) ??
    limitProblem(pattern) ??
    subjectProblem(pattern, place) ??
    conditionProblem(pattern)
  )
}

function conditionProblem(pattern: Pattern): string | undefined {
  if (pattern.if !== undefined) return expressionProblem(pattern)
  return pattern.with && 'has with, which only names results for if; add if beside it'
}

function misplacedKey(pattern: Pattern, place: Place): string | undefined {
  const { before, after, moreThan, sum, per, result } = pattern
  const hasLimit = moreThan !== undefined || sum !== undefined
  if (hasLimit && place !== 'forbidden')
    return `has ${sum ? 'sum' : 'moreThan'}, which belongs in forbidden; move it there`
  if (pattern.times !== undefined && (place === 'forbidden' || isPrerequisite(place)))
    return 'has times, which belongs in required, task or allowed; to forbid more calls, use moreThan'
  if (result && !isPrerequisite(place))
    return 'has result, which belongs in before or after; move it there'
  if (result && sourcesIn({ result }).length > 0)
    return 'has from in result, where no source is known; compare results with if and with'
  if (per && !before && !after && !hasLimit) {
    const remedy = isPrerequisite(place) ? 'move it out' : 'add one'
    return `has per, which needs before, after, moreThan or sum beside it; ${remedy}`
  }
  return undefined
}

function limitProblem({ sum = {}, fromTurn = 1, byTurn = Infinity }: Pattern): string | undefined {
  if (!Object.values(sum).every(comparesNumbers))
    return 'has a sum that is no comparison; write one such as { amount: ">500" }'
  if (byTurn < fromTurn)
    return `could never match, since byTurn ${byTurn} is before fromTurn ${fromTurn}`
  return undefined
}

/** A pattern is about one thing: a call, a reply or a check. */
function subjectProblem(pattern: Pattern, place: Place): string | undefined {
  if (isCallPattern(pattern) && !pattern.check) return callProblem(pattern, place)
  if (place !== 'forbidden' && place !== 'task') {
    const rightPlace = place === 'required' ? 'task' : 'forbidden or task'
    return `must name a tool; a reply or a check belongs in ${rightPlace}`
  }
  return pattern.reply === undefined ? checkProblem(pattern) : replyProblem(pattern)
}

function callProblem(pattern: Pattern, place: Place): string | undefined {
  if (pattern.tool !== undefined) return undefined
  if (place === 'required') return 'must name a tool'
  const isByMarkAlone = !pattern.args && MARK_NAMES.some((mark) => pattern[mark])
  const isByTrait = pattern.consequential ?? isByMarkAlone
  if (isByTrait) return undefined
  const traits = ['consequential', ...MARK_NAMES].map((trait) => `{ ${trait}: true }`)
  return `must name a tool, or be ${traits.join(', ')} or { reply: ... }`
}

const REPLY_KEYS = [
  'reply',
  'fromTurn',
  'byTurn',
  'before',
  'after',
  'moreThan',
  'lastMessage',
  'lastReply',
  'confirmed',
  'if',
  'with',
]
const CHECK_KEYS = ['name', 'check']

function replyProblem(pattern: Pattern): string | undefined {
  const other = keyOutside(REPLY_KEYS, pattern)
  return other && `has both reply and ${other}; make two patterns of it`
}

function checkProblem(pattern: Pattern): string | undefined {
  if (!pattern.check)
    return `has the name ${quote(pattern.name)} and no check; name belongs to a check, which is written in code`
  if (!pattern.name) return 'has a check with no name; add name, which the reports show'
  const other = keyOutside(CHECK_KEYS, pattern)
  return other && `has both check and ${other}; let the check look at that itself`
}

/** The first key that the pattern sets, other than these. */
function keyOutside(keys: readonly string[], pattern: Pattern): string | undefined {
  const entry = Object.entries(pattern).find(
    ([key, value]) => value !== undefined && !keys.includes(key),
  )
  return entry?.[0]
}
