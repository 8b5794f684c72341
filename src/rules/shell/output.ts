import { readOptions } from './options.js'
import { hasUnknown, type Scope, SOME_NAME, UNKNOWN, workingFolder } from './scope.js'

// What a few common commands print, since a pipe or a substitution can make that a part of a command.

/** One path under each folder that `find` is given. */
export function pathsFound(args: readonly string[]): string[] {
  const rest = args.filter((word) => !/^-[HLP]$/.test(word))
  const end = rest.findIndex((word) => /^[-(!]/.test(word))
  const starts = end < 0 ? rest : rest.slice(0, end)
  return (starts.length > 0 ? starts : ['.']).map((start) => `${start}/${SOME_NAME}`)
}

/** Escapes other than those of white space could spell anything. */
function withEscapes(text: string): string {
  return text
    .replace(/\\[n0](?!\d)/g, '\n')
    .replaceAll('\\t', ' ')
    .replace(/\\\w+/g, UNKNOWN)
}

function printed([format = '', ...values]: readonly string[]): string {
  if (/^%s(\\[n0]| )$/.test(format)) return values.join(withEscapes(format.slice(2)))
  const left = [...values]
  const text = withEscapes(format).replace(/%./g, (code) =>
    code === '%s' ? (left.shift() ?? '') : UNKNOWN,
  )
  return left.length > 0 ? UNKNOWN : text
}

function echoed(args: readonly string[]): string {
  const start = args.findIndex((word) => !/^-[neE]+$/.test(word))
  return start < 0 ? '' : withEscapes(args.slice(start).join(' '))
}

const GIT_NAMES =
  /^(branch --show-current|rev-parse (--abbrev-ref |--short )?HEAD|symbolic-ref --short HEAD|describe|ls-files)( -[\w-]+)*$/

/** What the command prints, as far as that is known. */
export function outputOf(
  program: string,
  args: readonly string[],
  input: string,
  scope: Scope,
): string {
  const operands = (): string[] => readOptions(program, args).operands.map(({ text }) => text)
  switch (program) {
    case 'echo':
      return echoed(args)
    case 'printf':
      return printed(args)
    case 'pwd':
      return workingFolder(scope)
    case 'which':
      return operands().join('\n')
    case 'command':
      return args[0] === '-v' ? operands().join('\n') : UNKNOWN
    case 'whoami':
    case 'hostname':
    case 'nproc':
    case 'uname':
      return SOME_NAME
    case 'date':
      return args.every((word) => /^(-u|\+%[\w%:-]+)$/.test(word)) ? SOME_NAME : UNKNOWN
    case 'git':
      return GIT_NAMES.test(args.join(' ')) ? SOME_NAME : UNKNOWN
    case 'ls':
      return [SOME_NAME, ...operands()].join('\n')
    case 'find':
      return args.some((word) => /^-(exec|ok|printf)/.test(word) || hasUnknown(word))
        ? UNKNOWN
        : pathsFound(args).join('\n')
    case 'tee':
      return input
    // These print some of the lines that they read, unless they are given a file.
    case 'cat':
    case 'head':
    case 'tail':
    case 'sort':
    case 'uniq':
      return operands().length === 0 && !args.includes('-c') ? input : UNKNOWN
    case 'grep':
      return operands().length === 1 && args.every((word) => !/^-(?![vEFiwxz]+$)/.test(word))
        ? input
        : UNKNOWN
    default:
      return UNKNOWN
  }
}
