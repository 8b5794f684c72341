import type { ASTNode, Environment, ParseResult } from '@marcbachmann/cel-js'
import { attempt, once, uniq, uniqBy } from 'es-toolkit'
import { compileRegex, messageOf, quote, suggest } from '../../core/index.js'
import { baseEnvironment, MAX_STEPS, meter } from './environment.js'
import { type Field, fieldsIn, isPlain, pathOf } from './fields.js'
import { childrenOf, nodesIn, rewrite, rootOf, sourceOf } from './syntax.js'

// The expression in a pattern's `if`.

export type Variables = Record<string, unknown>

/** A value, or why there is none. */
type Evaluation = { value: unknown } | { problem: string }

export interface Expression {
  /** The variables that it uses. */
  variables: string[]
  /** The fields that it reads in them. */
  fields: Field[]
  /** The paths that it reads in `args`, as far as they are plain names. */
  argumentPaths: string[]
  evaluate: (variables: Variables) => Evaluation
  /** What it reads, in words: `order.total is 50`. */
  describeValues: (variables: Variables) => string[]
}

/** The library's own errors have a short form, with no picture of the source. */
function summaryOf(error: unknown): string {
  const summary = (error as { summary?: string }).summary ?? messageOf(error)
  return summary.replace('matchesSafely', 'matches').replace('timestampInUtc', 'timestamp')
}

function run(program: ParseResult, variables: Variables): Evaluation {
  meter.steps = 0
  const [error, value] = attempt((): unknown => program(variables))
  if (meter.steps > MAX_STEPS)
    return { problem: `it takes more than ${MAX_STEPS.toLocaleString('en-US')} steps` }
  return error ? { problem: summaryOf(error) } : { value }
}

/** The longest chains that start from a variable, such as `user.cards[args.card_id].balance`. */
function chainsIn(node: ASTNode, names: readonly string[]): ASTNode[] {
  if (names.includes(rootOf(node) ?? '')) return [node]
  return childrenOf(node).flatMap((child) => chainsIn(child, names))
}

/** A regular expression that came from a call could be as costly as its sender liked. */
function checkRegex(node: ASTNode): void {
  if (node.op !== 'rcall' || node.args[0] !== 'matches') return
  const [pattern] = node.args[2]
  if (pattern?.op !== 'value' || typeof pattern.args !== 'string')
    throw new Error('matches() takes a regular expression in quotes')
  compileRegex(pattern.args)
}

function checkTypes(program: ParseResult, names: readonly string[]): void {
  const { error, type = 'dyn' } = program.check()
  if (error?.code === 'unknown_variable') {
    const name = error.summary.replace(/.*: /, '')
    throw new Error(`${quote(name)} is not args, now or a name in with; ${suggest(name, names)}`)
  }
  if (error) throw error
  if (type !== 'bool' && type !== 'dyn')
    throw new Error(`it gives a ${type}; compare that with something`)
}

const showValue = (value: unknown): string =>
  value instanceof Date
    ? value.toISOString()
    : quote(typeof value === 'bigint' ? Number(value) : value)

function compile(source: string, names: readonly string[]): Expression {
  const environment: Environment = baseEnvironment().clone()
  for (const name of names) environment.registerVariable(name, 'dyn')
  const { ast } = environment.parse(source)
  const nodes = nodesIn(ast)
  for (const node of nodes) checkRegex(node)
  const program = environment.parse(rewrite(ast))
  checkTypes(program, names)

  const chains = once(() =>
    uniqBy(chainsIn(ast, names), sourceOf).map((chain) => ({
      label: sourceOf(chain),
      program: environment.parse(rewrite(chain)),
    })),
  )
  const fields = fieldsIn(ast, names)
  return {
    fields,
    variables: names.filter((name) => nodes.some((node) => node.op === 'id' && node.args === name)),
    argumentPaths: uniq(
      fields.filter((field) => field.variable === 'args' && isPlain(field)).map(pathOf),
    ),
    evaluate: (variables) => run(program, variables),
    describeValues: (variables) =>
      chains().flatMap(({ label, program }) => {
        const read = run(program, variables)
        return 'value' in read ? `${label} is ${showValue(unwrapOptional(read.value))}` : []
      }),
  }
}

/** `args.?tip` gives a value that may be empty. */
function unwrapOptional(value: unknown): unknown {
  const { orValue } = Object(value) as { orValue?: unknown }
  return typeof orValue === 'function' ? orValue.call(value, null) : value
}

interface Source {
  if?: string
  with?: object
}

const compiled = new Map<string, Expression>()

/** The pattern's `if`, compiled. It throws if the expression is wrong. */
export function expressionOf(pattern: Source): Expression {
  const names = ['args', 'now', ...Object.keys(pattern.with ?? {})]
  const key = `${names.join()} ${pattern.if}`
  const expression = compiled.get(key) ?? compile(pattern.if ?? 'true', names)
  compiled.set(key, expression)
  return expression
}

/** Why the pattern's `if` is refused, if it is. It reads on from the pattern's place. */
export function expressionProblem(pattern: Source): string | undefined {
  const [error, expression] = attempt(() => expressionOf(pattern))
  if (!expression)
    return `has the expression ${quote(pattern.if)}, which cannot be used: ${summaryOf(error)}`
  const unused = Object.keys(pattern.with ?? {}).find(
    (name) => !expression.variables.includes(name),
  )
  return unused && `has ${quote(unused)} in with, which its if does not use; use it, or take it out`
}
