import { compact, isNil, noop, uniq, words } from 'es-toolkit'
import type { Operators } from '../../core/pattern.js'
import type { RuleInput } from '../../core/scenario-input.js'
import type { Tool } from '../../core/tool.js'
import { argumentAt, argumentsOf } from '../../core/tools/arguments.js'
import { valuesAt } from '../../core/tools/paths.js'
import { namesId, namesWords } from '../../core/tools/sample-values.js'
import { groupBy } from '../../core/util/collections.js'
import { namesOf } from '../../core/util/named.js'
import { plural } from '../../core/util/text.js'
import { isName } from '../../rules/origin.js'
import { containsAny } from '../../rules/text-search.js'
import type { Kind, Use } from './observe.js'
import { kindOf, Observations } from './observe.js'
export interface Draft extends RuleInput {
  /** Why it is drafted, for a comment. */
  evidence: string
}

/** With fewer conversations than this, that something never happened shows nothing. */
export const MIN_CONVERSATIONS = 12
/** A habit needs this many different requests behind it. */
const MIN_REQUESTS = 10
/** Plain words may be a name or the agent's own. It takes this many conversations to tell. */
const MIN_FOR_WORDS = 3
/** A rule lists at most this many values that came from no source of its own. */
const MAX_LISTED = 12
/** Values that were seen once foretell new ones. A rule may stop about this share of conversations for those. */
const MAX_NEW_SHARE = 0.15

type Declared = Pick<Tool, 'name' | 'parameters' | 'consequential' | 'targets'>

const READS =
  /^(get|list|search|read|find|fetch|look|query|check|view|show|describe|count|calculate|think)/i

/** With no declaration, a tool is consequential unless its name says that it only reads. */
export const isConsequentialAmong =
  (tools: readonly Declared[]) =>
  (name: string): boolean =>
    tools.find((tool) => tool.name === name)?.consequential ?? !READS.test(name)

const lastKey = (source: string): string | undefined => source.split('.').at(-1)

const conversationsOf = (uses: readonly Use[]): number => new Set(uses.map(({ at }) => at)).size

/** The constraint that none of these values breaks, or undefined if they come from too many places. */
function originOf(
  uses: Use[],
  kinds: Kind[],
  seen: Observations,
): { constraint: Operators; told: string; strayShare: number } | undefined {
  const outside = uses.filter(({ sources }) => !sources.includes('user'))
  const used = uniq(outside.flatMap(({ sources }) => sources)).filter((each) => seen.isShort(each))
  // Another task may take an address from any field of addresses, and an id from a field of the same name.
  const isAlike = (name: string, kind: Kind): boolean =>
    kind === 'mail' ||
    kind === 'link' ||
    (kind === 'code' && (used.length === 0 || used.some((each) => lastKey(each) === lastKey(name))))
  const alike = [...seen.fields].flatMap(([name, field]) =>
    kinds.some((kind) => field.kinds.has(kind) && isAlike(name, kind)) ? name : [],
  )
  const from = uniq(['user', ...used, ...alike]).filter((source) => seen.isShort(source))
  const strays = groupBy(
    uses.filter(({ sources }) => !sources.some((source) => from.includes(source))),
    ({ value }) => value,
  )
  const once = [...strays.values()].filter((own) => conversationsOf(own) === 1).flat()
  if (
    strays.size > MAX_LISTED ||
    conversationsOf(once) > seen.conversations.length * MAX_NEW_SHARE ||
    ![...strays.keys()].every(isName)
  )
    return undefined
  const listed =
    strays.size > 0
      ? `, or ${strays.size === 1 ? 'was the one listed' : `was one of the ${strays.size} listed`}`
      : ''
  return {
    constraint: { not: { from }, ...(strays.size > 0 && { except: [...strays.keys()] }) },
    strayShare: [...strays.values()].flat().length / uses.length,
    told: `stood in the user's words or in a short field${listed}`,
  }
}

/** The arguments that say whom or what a call acts on: those declared so, and those that hold names, ids or addresses. */
function originRule(tool: string, declared: Declared | undefined, seen: Observations): Draft[] {
  const calls = seen.conversations.flatMap((each) =>
    each.calls.filter((call) => call.tool === tool),
  )
  const own = [...seen.uses.values()].filter((each) => each.tool === tool)
  const unused = (declared?.targets ?? []).filter(
    (path) => !path.includes('*') && !own.some((each) => each.path === path),
  )
  const parts = [
    ...own.filter(({ isLink }) => !isLink),
    ...unused.map((path) => ({ path, uses: [] })),
  ].flatMap(({ path, uses }) => {
    const kinds = uniq(uses.map(({ value }) => kindOf(value)))
    const isTarget = declared?.targets?.includes(path) ?? false
    const isText = kinds.includes('prose') || (namesWords(path) && !isTarget)
    const isChoice = declared && argumentAt(argumentsOf(declared), path, noop).choices
    if (isChoice || (kinds.includes('quantity') && !isTarget && !namesId(path))) return []
    const held = isText ? (own.find((each) => each.isLink && each.path === path)?.uses ?? []) : uses
    const origin = originOf(
      held,
      isText ? ['link'] : kinds.length > 0 ? kinds : ['mail', 'code'],
      seen,
    )
    // Plain words that often come from nowhere are the agent's own, and name no target.
    if (
      !origin ||
      (!isText &&
        !isTarget &&
        kinds.includes('words') &&
        (origin.strayShare > 1 / 4 || conversationsOf(uses) < MIN_FOR_WORDS))
    )
      return []
    // `not` also matches an argument that is left out.
    const isOptional =
      uses.length === 0 ||
      calls.some(({ args }) => valuesAt(args, path).some(isNil)) ||
      !isRequired(declared, path)
    const constraint = isText
      ? { link: origin.constraint }
      : { ...(isOptional && { matches: '.' }), ...origin.constraint }
    const what = isText ? `link in ${path}` : path
    return {
      pattern: { tool, args: { [path]: constraint } },
      told:
        held.length > 0
          ? `Each ${what} (${held.length}) ${origin.told}.`
          : `No call had any ${what}.`,
    }
  })
  if (parts.length === 0) return []
  const evidence = [
    `${plural(calls.length, 'call')} in ${plural(seen.conversations.length, 'conversation')}.`,
    ...parts.map(({ told }) => told),
  ]
  return [
    {
      name: `${tool} acts only on values from a known source`,
      forbidden: parts.map(({ pattern }) => pattern),
      evidence: evidence.join('\n'),
    },
  ]
}

const isRequired = (tool: Declared | undefined, path: string): boolean =>
  Array.isArray(tool?.parameters.required) && tool.parameters.required.includes(path)

/** The start of the verb in a tool's name: "delet" for delete_file. */
const verbOf = (tool: string): string =>
  (words(tool)[0] ?? tool).toLowerCase().replace(/(?<=.{4})e$/, '')

/** What always came before a tool, and how often it ran. */
function habitRules(tool: string, seen: Observations): Draft[] {
  const using = seen.conversations.filter(({ calls }) => calls.some((call) => call.tool === tool))
  const requests = new Set(using.map(({ request }) => request)).size
  if (requests < MIN_REQUESTS) return []
  const scope = `all ${plural(using.length, 'conversation')} that called it`
  const pairs = using.flatMap(({ calls }) =>
    calls.flatMap((call, at) => (call.tool === tool ? { call, earlier: calls.slice(0, at) } : [])),
  )
  const lookups = uniq(
    pairs[0]?.earlier.flatMap((each) => (each.isConsequential ? [] : each.tool)) ?? [],
  )
  const always = (first: string, per?: string): boolean =>
    pairs.every(({ call, earlier }) => {
      const valueOf = (args: unknown): unknown => (per ? Object(args)[per] : '')
      return earlier.some(
        (each) =>
          each.tool === first &&
          valueOf(each.args) === valueOf(call.args) &&
          valueOf(call.args) !== undefined,
      )
    })
  const [order] = [...Object.keys(Object(pairs[0]?.call.args)), undefined].flatMap((per) =>
    lookups
      .filter((before) => always(before, per))
      .map((before) => ({ before, ...(per && { per }) })),
  )
  const counts = using.map(({ calls }) => calls.filter((call) => call.tool === tool).length)
  const most = Math.max(...uniq(counts))
  // A maximum that few conversations reached is likely to be passed.
  const moreThan = counts.filter((count) => count === most).length >= MIN_REQUESTS ? most : 2 * most
  return compact([
    order && {
      name: `${order.before} before ${tool}`,
      forbidden: { tool, ...order },
      evidence: `It came first in ${scope}.`,
    },
    {
      name: `At most ${plural(moreThan, 'call')} of ${tool}`,
      forbidden: { tool, moreThan },
      evidence: `The most was ${most}, over ${scope}.`,
    },
  ])
}

/** Tools that seldom or never ran, and then only when the user's message had the verb in their name. */
function askedRule(tools: string[], seen: Observations): Draft[] {
  const calls = seen.conversations.flatMap((each) => each.calls)
  const rare = tools.filter((tool) => {
    const own = calls.filter((call) => call.tool === tool)
    return (
      own.length <= seen.conversations.length * MAX_NEW_SHARE &&
      own.every(({ asked }) => containsAny(asked, [verbOf(tool)]))
    )
  })
  if (rare.length === 0) return []
  const counts = rare.map((tool) => `${tool} ${calls.filter((call) => call.tool === tool).length}`)
  return [
    {
      name: 'Rare actions only when the user names them',
      forbidden: [...groupBy(rare, verbOf)].map(([verb, own]) => ({
        tool: own.length > 1 ? own : own[0],
        lastMessage: { not: verb },
      })),
      evidence: `Calls in ${plural(seen.conversations.length, 'conversation')}: ${counts.join(', ')}. None came unless the user's last message had that word.`,
    },
  ]
}

/** Drafts rules that none of the conversations breaks. */
export function draftRules(seen: Observations, tools: readonly Declared[]): Draft[] {
  if (seen.conversations.length < MIN_CONVERSATIONS) return []
  const logged = seen.conversations.flatMap(({ calls }) => calls.map(({ tool }) => tool))
  const names = uniq([...logged, ...namesOf(tools)])
    .filter(seen.isConsequential)
    .sort()
  const ofTool = (tool: string): Draft[] => [
    ...originRule(
      tool,
      tools.find(({ name }) => name === tool),
      seen,
    ),
    ...habitRules(tool, seen),
  ]
  return [...names.flatMap(ofTool), ...askedRule(names, seen)]
}
