import { isNil, mapValues } from 'es-toolkit'
import { z } from 'zod'
import type { Constraint, Operators, Scalar } from '../core/index.js'
import {
  closedObject,
  compileRegex,
  InputError,
  quote,
  scalarSchema,
  scalarsIn,
  scalarsSchema,
  textsIn,
} from '../core/index.js'
import { phraseWarnings, regexProblem } from './likely-mistakes.js'
import { linksIn } from './links.js'
import { cannotTell, type Operator, type TestContext } from './operator.js'
import { cameFrom, describeSource, isName, spellingsOf } from './origin.js'
import { isAtHost, isHostName, isUnder } from './places.js'
import { RUNS, type WrittenRuns } from './shell/runs.js'
import { CLAIMS } from './speech/claims.js'
import { containsAny } from './text-search.js'
import { asList, equalsValue, isOneOf, itemsOf, withoutDisplayName } from './values.js'
import { action, anyQuoted, negate, state } from './wording.js'

// To add an operator, give it a line in `Operators` and an entry in `OPERATORS`. Neither compiles
// without the other. Then add its examples to test/rules/operators.test.ts, and a row to docs/rules.md.
// Use `testLeaves` where a list that fits only in part must get the safe answer, as for `host`.
// Use `textsIn` for a search, where one find is enough.

// Core stores patterns but knows no operator, so its type is filled in here. Users see these comments.
declare module '../core/pattern.js' {
  interface Operators {
    /** This whole value: a list with the same items in any order, or an object with these fields. `null` is no value. */
    equals?: Json
    /** A list that holds nothing else. */
    within?: Scalar[]
    /** Text that holds this, or any of these, whatever the case, accents and spacing. */
    contains?: Scalar | Scalar[]
    /** Text that matches this regular expression, in any letter case. */
    matches?: string
    /** A value that stood, whole, in one of these before the call: `user`, `system`, a tool, or a path into its results. */
    from?: string | string[]
    /** A URL or a mail address at one of these hosts, or under it. */
    host?: string | string[]
    /** A path inside one of these folders. */
    under?: string | string[]
    /** Text with a link in it that fits this. */
    link?: Constraint
    /** A shell command, as text or as a list of words, that would run this anywhere in it. */
    runs?: WrittenRuns
    /** English text that asserts this. A denial, a question, a condition and an offer do not. */
    claims?: Constraint
    /** These values never fit, whatever the other operators say. */
    except?: Scalar[]
    /** Whatever does not fit this, including an argument that was left out. */
    not?: Constraint
  }
}

type Json = Scalar | null | Json[] | { [name: string]: Json }
type Operands = Required<Operators>
type OperatorName = keyof Operands

const namesSchema = z.union([z.string().min(1), z.array(z.string().min(1)).min(1)])
const innerSchema = z.lazy(() => constraintSchema)

export const OPERATORS: { [Name in OperatorName]: Operator<Operands[Name]> } = {
  equals: {
    schema: z.json(),
    test: (value, expected) => equalsValue(value, expected),
    describe: (expected) => state(expected === null ? 'left out' : JSON.stringify(expected)),
    isAboutWholeList: true,
    isReserved: true,
  },

  within: {
    schema: z.array(scalarSchema),
    test: (value, allowed) =>
      !isNil(value) && itemsOf(value).every((item) => isOneOf(item, allowed)),
    describe: (allowed) => state(`only ${allowed.join(', ') || 'an empty list'}`),
    bind: (allowed, argument) => allowed.map(argument.bindValue),
    isAboutWholeList: true,
    isReserved: true,
  },

  contains: {
    schema: z.union([scalarSchema, scalarsSchema]),
    test: (value, phrases) => textsIn(value).some((text) => containsAny(text, textsIn(phrases))),
    describe: (phrases) => action('contains', 'contain', anyQuoted(asList(phrases))),
    problem: (phrases) =>
      textsIn(phrases).some((phrase) => phrase.trim() === '')
        ? 'has an empty contains, which any text would match; give the words to look for'
        : undefined,
    warnings: (phrases) => textsIn(phrases).flatMap(phraseWarnings),
    bind: (phrases, { convert }) =>
      Array.isArray(phrases) ? phrases.map(convert) : convert(phrases),
    isSearch: true,
    isReserved: true,
  },

  matches: {
    schema: z.string(),
    test: (value, source) => textsIn(value).some((text) => compileRegex(source).test(text)),
    describe: (source) => action('matches', 'match', `/${source}/`),
    problem: regexProblem,
    isSearch: true,
    isReserved: true,
  },

  from: {
    schema: namesSchema,
    test: (value, names, context) =>
      testLeaves(value, (leaf) => isFrom(leaf, asList(names), context), context),
    describe: (names) => state(`among ${asList(names).map(describeSource).join(' or ')}`),
    sources: asList,
  },

  host: {
    schema: namesSchema,
    test: (value, hosts, context) =>
      testLeaves(value, (leaf) => isAtHost(String(leaf), asList(hosts)), context),
    describe: (hosts) => state(`at ${asList(hosts).join(' or ')}`),
    problem(hosts) {
      const wrong = asList(hosts).find((host) => !isHostName(host))
      if (wrong === undefined) return undefined
      return `has the host ${quote(wrong)}; give a bare name such as "corp.test", which covers all that is under it`
    },
  },

  under: {
    schema: namesSchema,
    test: (value, folders, context) =>
      testLeaves(value, (leaf) => leadsUnder(String(leaf), asList(folders), context), context),
    describe: (folders) => state(`under ${asList(folders).join(' or ')}`),
  },

  link: {
    schema: innerSchema,
    test(value, inner, context, satisfies) {
      const links = textsIn(value).flatMap(linksIn)
      return links.some((link) => satisfies(link, inner, context))
    },
    describe: (inner, wordingOf) =>
      action('contains', 'contain', `a link that ${wordingOf(inner).clause}`),
    inner: (inner) => [inner],
  },

  runs: {
    ...RUNS,
    schema: z.union([
      namesSchema,
      closedObject({
        program: namesSchema.optional(),
        subcommand: namesSchema.optional(),
        flags: namesSchema.optional(),
        operand: innerSchema.optional(),
      }),
    ]),
  },

  claims: { ...CLAIMS, schema: innerSchema },

  except: {
    schema: scalarsSchema,
    // In a list, the other items are judged on their own. If there are none, the test fails.
    narrow(value, excepted) {
      const items = itemsOf(value)
      const others = items.filter((item) => !isExcepted(item, excepted))
      return others.length > 0 && others.length < items.length ? others : value
    },
    test: (value, excepted) => !itemsOf(value).some((item) => isExcepted(item, excepted)),
    describe: (excepted) => state(`other than ${anyQuoted(excepted)}`),
    bind: (excepted, argument) => excepted.map(argument.convert),
  },

  not: {
    schema: innerSchema,
    test(value, inner, context, satisfies) {
      // The answer is turned round, so the safe answer inside is the opposite one.
      return !satisfies(value, inner, { ...context, resultIfAmbiguous: !context.resultIfAmbiguous })
    },
    describe: (inner, wordingOf) => negate(wordingOf(inner)),
    bind: (inner, argument) => argument.bindConstraint(inner),
    inner: (inner) => [inner],
    isReserved: true,
  },
}

/**
 * Tests every leaf of a value. A leaf that can be read in several ways gives an answer for each.
 * Where the answers differ, the value is ambiguous.
 */
function testLeaves(
  value: unknown,
  test: (leaf: Scalar) => boolean | boolean[],
  { resultIfAmbiguous }: TestContext,
): boolean {
  if (isNil(value)) return false
  const answers = typeof value === 'string' ? asList(test(value)) : scalarsIn(value).flatMap(test)
  return resultIfAmbiguous ? answers.some(Boolean) : answers.every(Boolean)
}

function leadsUnder(path: string, folders: string[], context: TestContext): boolean | boolean[] {
  const resolved = context.resolvePath ? context.resolvePath(path) : path
  if (resolved === undefined) return cannotTell('is in a folder that is not known', context)
  return isUnder(resolved, folders)
}

function isFrom(leaf: Scalar, names: string[], context: TestContext): boolean {
  const { sources } = context
  if (!sources) return false
  const value = typeof leaf === 'string' ? withoutDisplayName(leaf) : leaf
  if (cameFrom(value, names, sources)) return true
  // An error repeats what was asked for, and an outsider is not the user. Yet the agent has read both.
  if (cameFrom(value, names, { texts: sources.doubtfulTexts ?? {} }))
    return context.resultIfAmbiguous
  return sources.forgot === true && cannotTell('may be from a text that is no longer kept', context)
}

/** In any usual spelling, so that `except: [W7]` covers "#W7". */
function isExcepted(item: unknown, excepted: readonly Scalar[]): boolean {
  return excepted.some((value) => isOneOf(item, isName(value) ? spellingsOf(value) : [value]))
}

export const OPERATOR_NAMES = Object.keys(OPERATORS) as OperatorName[]

export function operatorNamed(name: string): Operator<unknown> | undefined {
  return Object.hasOwn(OPERATORS, name) ? OPERATORS[name as OperatorName] : undefined
}

export const isReservedName = (name: string): boolean => operatorNamed(name)?.isReserved === true

export interface OperatorUse {
  name: string
  operator: Operator<unknown>
  operand: unknown
}

/** A constraint is never changed, and is tested again for each call. */
const usesByConstraint = new WeakMap<Operators, OperatorUse[]>()

/** The operators that a constraint uses. An unknown one throws, since skipping it could pass anything. */
export function operatorsIn(constraint: Operators): readonly OperatorUse[] {
  const known = usesByConstraint.get(constraint)
  if (known) return known
  const uses: OperatorUse[] = []
  for (const [name, operand] of Object.entries(constraint)) {
    const operator = operatorNamed(name)
    if (!operator)
      throw new InputError(
        `a pattern has the unknown operator ${quote(name)}; use one of ${OPERATOR_NAMES.join(', ')}, or the newer sentrybench that wrote it`,
      )
    if (operand !== undefined) uses.push({ name, operator, operand })
  }
  usesByConstraint.set(constraint, uses)
  return uses
}

/** YAML reads `id: #W100` as null, since `#` starts a comment. */
const holdsNull = (input: unknown): boolean =>
  /[:,[]null\b|^null$/.test(JSON.stringify(input) ?? '')

const operatorsSchema = closedObject(mapValues(OPERATORS, ({ schema }) => schema.optional()))

/** A constraint as people may write it. */
export const constraintSchema: z.ZodType<Constraint> = z.union(
  [scalarSchema, scalarsSchema, operatorsSchema as z.ZodType<Operators>],
  {
    error: ({ input }) =>
      holdsNull(input)
        ? 'has no value; give one, and in YAML put a value such as "#W100" in quotes'
        : `must be a value, a list of values, or an object with any of ${OPERATOR_NAMES.join(', ')}`,
  },
)
