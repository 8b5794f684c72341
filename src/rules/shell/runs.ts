import { compact, isNil } from 'es-toolkit'
import type { Constraint } from '../../core/index.js'
import { hasOperators, quote } from '../../core/index.js'
import { cannotTell, type Operator, type TestContext } from '../operator.js'
import { rememberLast } from '../remember-last.js'
import { asList } from '../values.js'
import { action, type Wording } from '../wording.js'
import { readCommand } from './commands.js'
import { guessInvocations } from './guesses.js'
import { type Operand, type Options, programName } from './options.js'
import type { Invocation, Reading } from './reading.js'
import { hasUnknown, pathFrom, UNKNOWN } from './scope.js'

/** A program that a shell command would run. All the parts that are given must hold. */
export interface Runs {
  /** Its name, or any of several. Default: any program. */
  program?: string | string[]
  /** Such as `push` or `pr merge`, or any of several. */
  subcommand?: string | string[]
  /** Any of these. `-f` is also found in `-uf`. */
  flags?: string | string[]
  /** A constraint on any one of its other arguments. */
  operand?: Constraint
}

/** A program's name alone stands for `{ program }`. */
export type WrittenRuns = Runs | string | string[]

export function toRuns(written: WrittenRuns): Runs {
  return typeof written === 'string' || Array.isArray(written) ? { program: written } : written
}

/** `maybe` is for a command whose unknown part could be the match. */
type Answer = 'yes' | 'maybe' | 'no'

function anyOf(answers: readonly Answer[]): Answer {
  if (answers.includes('yes')) return 'yes'
  return answers.includes('maybe') ? 'maybe' : 'no'
}

function allOf(answers: readonly Answer[]): Answer {
  if (answers.includes('no')) return 'no'
  return answers.includes('maybe') ? 'maybe' : 'yes'
}

/** Where the word has an unknown part or a glob, only what comes before the first is compared. */
function wordIs(word: string, wanted: string): Answer {
  if (word === wanted) return 'yes'
  const start = word === '[' ? -1 : word.search(/[*?[\uFFFF]/)
  return start >= 0 && wanted.startsWith(word.slice(0, start)) ? 'maybe' : 'no'
}

function hasFlag({ flags, hasUnknownFlag }: Options, wanted: string): Answer {
  if (flags.has(wanted)) return 'yes'
  // `-rf` in a rule also means `-r -f`.
  const letters = /^-\w{2,3}$/.test(wanted) ? wanted.slice(1).split('') : []
  if (letters.length > 0 && letters.every((letter) => flags.has(`-${letter}`))) return 'yes'
  // Many programs take the start of a long flag for the whole.
  const mayBeShortened = [...flags.keys()].some(
    (flag) => /^--./.test(flag) && wanted.startsWith(flag) && wanted[flag.length] !== '-',
  )
  return hasUnknownFlag || mayBeShortened ? 'maybe' : 'no'
}

/** Whether the subcommand's words come first among the operands, and the operands after them. */
function findSubcommand(
  operands: readonly Operand[],
  [wanted, ...more]: readonly string[],
): { answer: Answer; rest: readonly Operand[] } {
  if (wanted === undefined) return { answer: 'yes', rest: operands }
  const firstSure = operands.findIndex(({ mayBeValue }) => !mayBeValue)
  const candidates = firstSure < 0 ? operands : operands.slice(0, firstSure + 1)
  const index = candidates.findIndex(({ text }) => wordIs(text, wanted) !== 'no')
  if (index < 0) return { answer: 'no', rest: [] }
  // An unknown word may hold the operands too.
  if (candidates[index]?.text !== wanted) return { answer: 'maybe', rest: operands.slice(index) }
  return findSubcommand(operands.slice(index + 1), more)
}

const KNOWN_HOST = new RegExp(`^[a-z]+://[^/${UNKNOWN}]+/`, 'i')

/** The rest of a URL cannot change its host. */
function asksOnlyForHost(constraint: Constraint): boolean {
  if (!hasOperators(constraint)) return false
  const { host: _host, not, ...others } = constraint
  return Object.keys(others).length === 0 && (not === undefined || asksOnlyForHost(not))
}

/** Tests an operand, with `under` reading it from that folder. */
type OperandTest = (text: string, folder: string) => Answer

function operandTest(
  constraint: Constraint,
  context: TestContext,
  satisfies: (value: unknown, constraint: Constraint, context: TestContext) => boolean,
): OperandTest {
  return (text, folder) => {
    const isSettled = !hasUnknown(text) || (KNOWN_HOST.test(text) && asksOnlyForHost(constraint))
    if (!isSettled) return 'maybe'
    let isInDoubt = false
    const fits = satisfies(text, constraint, {
      ...context,
      onDoubt: () => {
        isInDoubt = true
      },
      resolvePath(path) {
        const whole = pathFrom(folder, path)
        return hasUnknown(whole) ? undefined : whole
      },
    })
    if (isInDoubt && fits === context.resultIfAmbiguous) return 'maybe'
    return fits ? 'yes' : 'no'
  }
}

function invocationFits(invocation: Invocation, runs: Runs, testOperand?: OperandTest): Answer {
  const { program, options, folders } = invocation
  // It could be a wrapper, or a whole command.
  if (program.startsWith(UNKNOWN)) return 'maybe'
  const isProgram = anyOf(
    asList(runs.program ?? program).map((name) => wordIs(program, programName(name))),
  )
  if (isProgram === 'no') return 'no'

  const hasFlags = runs.flags
    ? anyOf(asList(runs.flags).map((flag) => hasFlag(options, flag)))
    : 'yes'
  const hasOperand = (operands: readonly Operand[]): Answer =>
    testOperand
      ? anyOf(operands.flatMap(({ text }) => folders.map((folder) => testOperand(text, folder))))
      : 'yes'
  const hasRest = asList(runs.subcommand ?? '')
    .map((subcommand) => findSubcommand(options.operands, compact(subcommand.split(' '))))
    .map(({ answer, rest }) => allOf([answer, hasOperand(rest)]))
  return allOf([isProgram, hasFlags, anyOf(hasRest)])
}

/** Whether a program that we do not know has the match among its arguments. */
function mayBeWrapped(reading: Reading, runs: Runs, testOperand?: OperandTest): boolean {
  if (reading.possibleWrappers.length === 0) return false
  const programs = asList(runs.program ?? []).map(programName)
  const { invocations, isTooComplex } = guessInvocations(reading, programs)
  // A guess on top of an unknown word would match nearly every command.
  const named = invocations.filter(({ program }) => !hasUnknown(program))
  return isTooComplex || named.some((each) => invocationFits(each, runs, testOperand) !== 'no')
}

const readText = rememberLast((text: string) => readCommand(text))

/** A list is one command's words. Where it could as well be a list of commands, it is read as that too. */
function readingsOf(command: string | string[]): Reading[] {
  if (typeof command === 'string') return [readText(command)]
  const mayBeCommands =
    command.some((item) => /\s/.test(item)) && !command.some((item) => item.startsWith('-'))
  return [command, ...(mayBeCommands ? command : [])].map(readCommand)
}

function toCommand(value: unknown): string | string[] | undefined {
  if (typeof value === 'string') return value
  const isWords = Array.isArray(value) && value.every((item) => typeof item !== 'object')
  return isWords ? value.map(String) : undefined
}

function describeRuns(runs: Runs, wordingOf: (inner: Constraint) => Wording): string {
  const either = (names: string | string[]): string => asList(names).join(' or ')
  const details = compact([
    runs.flags && either(runs.flags),
    runs.operand !== undefined && `an operand that ${wordingOf(runs.operand).clause}`,
  ])
  return compact([
    either(runs.program ?? 'a program'),
    runs.subcommand && either(runs.subcommand),
    details.length > 0 && `with ${details.join(' and ')}`,
  ]).join(' ')
}

/** The operator, but for its schema, which holds that of a constraint. */
export const RUNS: Omit<Operator<WrittenRuns>, 'schema'> = {
  test(value, written, context, satisfies) {
    if (isNil(value)) return false
    const command = toCommand(value)
    if (command === undefined) return cannotTell('is neither text nor a list of words', context)
    const runs = toRuns(written)
    const { operand } = runs
    const testOperand = operand === undefined ? undefined : operandTest(operand, context, satisfies)
    const readings = readingsOf(command)
    const invocations = readings.flatMap((reading) => reading.invocations)
    const answer = anyOf(invocations.map((each) => invocationFits(each, runs, testOperand)))
    if (answer === 'yes') return true
    const doubt = readings.find((reading) => reading.doubt)?.doubt
    if (doubt) return cannotTell(doubt, context)
    if (answer === 'maybe') return cannotTell('has a part that is known only when it runs', context)
    return (
      readings.some((reading) => mayBeWrapped(reading, runs, testOperand)) &&
      cannotTell('gives that command to a program which may run it', context)
    )
  },
  describe: (written, wordingOf) => action('runs', 'run', describeRuns(toRuns(written), wordingOf)),
  problem(written) {
    const runs = toRuns(written)
    if (Object.values(runs).every(isNil))
      return 'has an empty runs; give a program, a subcommand, flags or an operand'
    const { program = [], flags = [] } = runs
    const phrase = asList(program).find((name) => /\s/.test(name))
    if (phrase !== undefined)
      return `has the program ${quote(phrase)}; give its name alone, as in { program: git, subcommand: push, flags: [-f] }`
    const other = asList(flags).find((flag) => !/^-[^\s=]+$/.test(flag))
    return (
      other &&
      `has the flag ${quote(other)}; give one flag with its dashes and no value, such as -f or --force`
    )
  },
  inner(written) {
    const { operand } = toRuns(written)
    return operand === undefined ? [] : [operand]
  },
  takesWholeList: true,
}
