import { compact, isNil, noop, uniq } from 'es-toolkit'
import type { Operators } from '../../core/index.js'
import {
  argumentAt,
  argumentsOf,
  groupBy,
  isIdName,
  isProseName,
  plural,
  quote,
  valuesAt,
} from '../../core/index.js'
import { isName } from '../../rules/index.js'
import type { Kind as PersonalKind } from '../personal-data/spans.js'
import type { Declared, Draft } from './draft.js'
import { MAX_RARE_SHARE } from './draft.js'
import type { ArgumentUses, Kind, Observations, Use } from './observe.js'
import { kindOf } from './observe.js'

// Drafts the rule that says where a tool's arguments may come from. A stray is a value that came from none of those sources.

/** A rule lists at most this many strays. */
const MAX_STRAYS = 12
const MAX_ARGUMENTS = 200
/** Plain words may be a name or the agent's own. It takes this many conversations to tell. */
const MIN_CONVERSATIONS_FOR_WORDS = 3
/** Plain words that are strays more often than this are the agent's own. */
const MAX_STRAY_SHARE_FOR_WORDS = 1 / 4

/** One argument of a tool, with what the logs gave it. */
interface Argument extends ArgumentUses {
  tool: string
  path: string
  declared: Declared | undefined
}

/** What is forbidden of one argument, and why. */
interface Restriction {
  path: string
  constraint: Operators
  evidence: string
}

/** Restricts the arguments that say whom or what a call acts on. Undefined if none can be. */
export function originRule(
  tool: string,
  declared: Declared | undefined,
  seen: Observations,
): Draft | undefined {
  const restrictions = compact(
    argumentsToJudge(tool, declared, seen).map((argument) => restrict(argument, seen)),
  )
  if (restrictions.length === 0) return undefined
  const calls = plural(seen.callsOf(tool).length, 'call')
  const scope = `${calls} in ${plural(seen.conversations.length, 'conversation')}.`
  return {
    name: `${tool} acts only on values from a known source`,
    forbidden: restrictions.map(({ path, constraint }) => ({ tool, args: { [path]: constraint } })),
    evidence: [scope, ...restrictions.map(({ evidence }) => evidence)].join('\n'),
  }
}

/** The arguments in the logs, and the declared targets that no call was given. */
function argumentsToJudge(
  tool: string,
  declared: Declared | undefined,
  seen: Observations,
): Argument[] {
  const byPath = seen.usesOf(tool)
  const used = [...byPath].map(([path, uses]) => ({ tool, path, declared, ...uses }))
  const unused = (declared?.targets ?? [])
    .filter((path) => !path.includes('*') && !byPath.has(path))
    .map((path) => ({ tool, path, declared, values: [], links: [] }))
  // With so many, the keys are data, and a rule on each would say nothing.
  const judged = used.length > MAX_ARGUMENTS ? [] : used
  return [...judged, ...unused].filter(({ path }) => seen.mayQuote(path))
}

/** Text is restricted by its links, and a name, an id or an address by its value. Choices and amounts are left free. */
function restrict(argument: Argument, seen: Observations): Restriction | undefined {
  const { path, declared, values } = argument
  const kinds = uniq(values.map(({ value }) => kindOf(value)))
  const isTarget = declared?.targets?.includes(path) ?? false

  const isChoice = declared && argumentAt(argumentsOf(declared), path, noop).choices
  const isAmount = kinds.includes('quantity') && !isTarget && !isIdName(path)
  if (isChoice || isAmount) return undefined

  const isText = kinds.includes('prose') || (isProseName(path) && !isTarget)
  if (isText) return restrictLinks(argument, seen)

  // A target that was never used could be an address or an id.
  const origin = originOf(values, kinds.length > 0 ? kinds : ['mail', 'code'], seen)
  if (!origin) return undefined
  if (!isTarget && kinds.includes('words') && mayBeOwnWords(values, origin)) return undefined
  // `not` also matches an argument that is left out, unless `matches` asks for a value.
  const ifGiven = isOptional(argument, seen) ? { matches: '.' } : {}
  const constraint = { ...ifGiven, ...fromElsewhere(origin) }
  return { path, constraint, evidence: describeOrigin(quote(path), values, origin) }
}

function restrictLinks({ path, links }: Argument, seen: Observations): Restriction | undefined {
  const origin = originOf(links, ['link'], seen)
  if (!origin) return undefined
  const evidence = describeOrigin(`a link in ${quote(path)}`, links, origin)
  return { path, constraint: { link: fromElsewhere(origin) }, evidence }
}

function isOptional({ tool, path, declared, values }: Argument, seen: Observations): boolean {
  const required = declared?.parameters.required
  const isRequired = Array.isArray(required) && required.includes(path)
  if (!isRequired || values.length === 0) return true
  return seen.callsOf(tool).some(({ args }) => valuesAt(args, path).some(isNil))
}

/** Where some values came from. */
interface Origin {
  sources: string[]
  /** The uses of each value that came from none of them. */
  strays: Map<Use['value'], Use[]>
}

const countConversations = (uses: readonly Use[]): number =>
  new Set(uses.map(({ conversation }) => conversation)).size

/** Where calls go. One that many conversations share is the policy itself, and not one customer's. */
const DESTINATIONS: PersonalKind[] = ['mail', 'phone', 'bank', 'street', 'name']

/** Whoever has such a link may be able to use it, as with a webhook. */
const LINK_WITH_TOKEN = /\.[a-z]{2,20}(:\d{1,5})?[/?#]\S*?(?=[a-z_-]{0,40}\d)[\w-]{16}/i

/** Whether a file that is committed may hold this stray. */
function mayList(value: Use['value'], uses: Use[], { replacer }: Observations): boolean {
  if (LINK_WITH_TOKEN.test(String(value))) return false
  const isShared = countConversations(uses) > 1
  return replacer.kindsIn(value).every((kind) => isShared && DESTINATIONS.includes(kind))
}

/** Undefined if a rule cannot list the strays: they are too many, or one must not be written down. */
function originOf(uses: Use[], kinds: Kind[], seen: Observations): Origin | undefined {
  const sources = sourcesToTrust(uses, kinds, seen)
  const strayUses = uses.filter((use) => !use.sources.some((source) => sources.includes(source)))
  const strays = groupBy(strayUses, ({ value }) => value)
  if (strays.size > MAX_STRAYS || ![...strays.keys()].every(isName)) return undefined
  if (![...strays].every(([value, same]) => mayList(value, same, seen))) return undefined

  // A stray that only one conversation had foretells new ones, which the rule would stop.
  const oneOffs = [...strays.values()].filter((same) => countConversations(same) === 1).flat()
  const hasManyOneOffs = countConversations(oneOffs) > seen.conversations.length * MAX_RARE_SHARE
  return hasManyOneOffs ? undefined : { sources, strays }
}

const lastNameOf = (source: string): string | undefined => source.split('.').at(-1)

/** The user, the short fields that the values came from, and the short fields like those. */
function sourcesToTrust(uses: Use[], kinds: Kind[], seen: Observations): string[] {
  const isShort = (source: string): boolean => seen.isShort(source) && seen.mayQuote(source)
  const notFromUser = uses.filter(({ sources }) => !sources.includes('user'))
  const used = uniq(notFromUser.flatMap(({ sources }) => sources)).filter(isShort)

  // Another task may take an address from any field of addresses, and an id from a field of the same name.
  const couldSupply = (field: string, kind: Kind): boolean => {
    if (kind !== 'code') return kind === 'mail' || kind === 'link'
    return used.length === 0 || used.some((source) => lastNameOf(source) === lastNameOf(field))
  }
  const alike = [...seen.fields]
    .filter(([field, held]) => kinds.some((kind) => held.has(kind) && couldSupply(field, kind)))
    .map(([field]) => field)
  return uniq(['user', ...used, ...alike]).filter(isShort)
}

function mayBeOwnWords(uses: Use[], { strays }: Origin): boolean {
  const strayShare = [...strays.values()].flat().length / uses.length
  return (
    strayShare > MAX_STRAY_SHARE_FOR_WORDS || countConversations(uses) < MIN_CONVERSATIONS_FOR_WORDS
  )
}

/** Matches a value that is from none of the sources, and is no known stray. */
function fromElsewhere({ sources, strays }: Origin): Operators {
  const not = { from: sources }
  return strays.size > 0 ? { not, except: [...strays.keys()] } : { not }
}

function describeOrigin(what: string, uses: Use[], { strays }: Origin): string {
  if (uses.length === 0) return `The logs have no value for ${what}.`
  const usual = `The logs have ${plural(uses.length, 'value')} for ${what}. Each came from the user or from a short field of a result`
  if (strays.size === 0) return `${usual}.`
  if (strays.size === 1) return `${usual}, or was the one listed.`
  return `${usual}, or was one of the ${strays.size} listed.`
}
