import { posix } from 'node:path'
import { readOptions, valueOfFlag } from './options.js'
import { pathsFound } from './output.js'
import { SOME_NAME, UNKNOWN } from './scope.js'

// Programs that run another command, and how to find it among their arguments.

/** A command as its words, a script for a new shell, or the file that holds one. */
export type Inner = { folder?: string } & (
  | { words: string[] }
  | { script: string; parameters?: string[] }
  | { file: string; parameters: string[] }
)

/** `input` is what the program reads. */
type Unwrap = (args: string[], input: string, program: string) => Inner[]

/** The words after the program's flags and its first `skipped` operands. */
function wordsAfter(program: string, args: string[], skipped = 0): string[] {
  const start = readOptions(program, args, skipped + 1).operands[skipped]
  return start ? args.slice(start.index) : []
}

function withoutAssignments(words: string[]): string[] {
  const start = words.findIndex((word) => !/^(\w+=|-$)/.test(word))
  return start < 0 ? [] : words.slice(start)
}

const after =
  (skipped: number): Unwrap =>
  (args, _input, program) => [{ words: wordsAfter(program, args, skipped) }]

/** As `uv run`, whose command follows a subcommand. */
const afterSubcommand =
  (...subcommands: string[]): Unwrap =>
  (args, _input, program) => {
    const [subcommand = ''] = wordsAfter(program, args)
    return subcommands.includes(subcommand) ? [{ words: wordsAfter(program, args, 1) }] : []
  }

/** As `su`, which takes a script in `-c`, and otherwise does as `unwrap` says. */
const withScriptFlag =
  (lastOperand: number, unwrap: Unwrap): Unwrap =>
  (args, input, program) => {
    const script = valueOfFlag(readOptions(program, args, lastOperand), '-c', '--command', '--call')
    return script === undefined ? unwrap(args, input, program) : [{ script }]
  }

const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/

const shell: Unwrap = (args, input) => {
  const { flags } = readOptions('sh', args, 1)
  const [first, ...rest] = wordsAfter('sh', args)
  if (flags.has('-n') || flags.has('--version') || flags.has('--help')) return []
  if (flags.has('-c')) return [{ script: first ?? '', parameters: rest.slice(1) }]
  if (first === undefined || flags.has('-s') || STANDARD_INPUT.test(first))
    return [{ script: input }]
  return [{ file: first, parameters: rest }]
}

const sudo: Unwrap = (args, input, program) => {
  const options = readOptions(program, args, 1)
  const words = withoutAssignments(wordsAfter(program, args))
  const isLogin = valueOfFlag(options, '-i', '--login') !== undefined
  const folder = isLogin ? '~' : valueOfFlag(options, '-D', '--chdir')
  const startsShell = words.length === 0 && (isLogin || options.flags.has('-s'))
  return [startsShell ? { script: input, folder } : { words, folder }]
}

const env: Unwrap = (args) => {
  const options = readOptions('env', args, 1)
  const words = withoutAssignments(wordsAfter('env', args))
  const folder = valueOfFlag(options, '-C', '--chdir')
  const split = valueOfFlag(options, '-S', '--split-string')
  if (!split) return [{ words, folder }]
  const parameters = args.slice(args.findIndex((word) => word.endsWith(split)) + 1)
  return [{ script: `env ${split} "$@"`, parameters, folder }]
}

const MAX_ITEMS = 100

/** The command for each item, in the place of the mark. Without a mark, the items come last. */
function withItems(words: string[], items: string[], mark?: string): string[][] {
  if (!mark) return [[...words, ...items]]
  const few = items.length > MAX_ITEMS ? [UNKNOWN] : items
  return few.map((item) => words.map((word) => word.split(mark).join(item)))
}

/** `xargs` reads quotes and escapes in its own way. */
const itemsIn = (input: string, gap: RegExp): string[] =>
  /["'\\]/.test(input) ? [UNKNOWN] : input.trim().split(gap)

const xargs: Unwrap = (args, input) => {
  const options = readOptions('xargs', args, 1)
  const words = wordsAfter('xargs', args)
  if (words.length === 0) return []
  const hasDefaultMark = valueOfFlag(options, '-i', '--replace') !== undefined
  const mark = valueOfFlag(options, '-I') ?? (hasDefaultMark ? '{}' : undefined)
  const readsOtherwise = valueOfFlag(options, '-a', '--arg-file', '-d', '--delimiter')
  const items = readsOtherwise ? [UNKNOWN] : itemsIn(input, mark ? /\n/ : /\s+/)
  return withItems(words, items, mark).map((each) => ({ words: each }))
}

const parallel: Unwrap = (args, input) => {
  const all = wordsAfter('parallel', args)
  const end = all.indexOf(':::')
  const words = end < 0 ? all : all.slice(0, end)
  const items = end < 0 ? itemsIn(input, /\n/) : all.slice(end + 1)
  const marked = words.some((word) => word.includes('{}')) ? words : [...words, '{}']
  return withItems(marked, items, '{}').map((each) => ({ script: each.join(' ') }))
}

const find: Unwrap = (args) => {
  const commands: { words: string[]; entersFolder: boolean }[] = []
  let open: string[] | undefined
  for (const word of args) {
    if (word === ';' || word === '+') open = undefined
    else if (open) open.push(word)
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      open = []
      commands.push({ words: open, entersFolder: word.endsWith('dir') })
    }
  }
  const paths = pathsFound(args)
  return commands.flatMap(({ words, entersFolder }): Inner[] => {
    if (!entersFolder) return withItems(words, paths, '{}').map((each) => ({ words: each }))
    const [beside = []] = withItems(words, [`./${SOME_NAME}`], '{}')
    return paths.map((path) => ({ words: beside, folder: posix.dirname(path) }))
  })
}

const ssh: Unwrap = (args, input) => {
  const words = wordsAfter('ssh', args, 1)
  if (words.length > 0) return [{ script: words.join(' '), folder: '~' }]
  return [{ script: input, folder: '~' }]
}

/** A container's folder is its own. */
const docker: Unwrap = (args) => {
  const own = args[0] === 'compose' || args[0] === 'container' ? args.slice(1) : args
  const [subcommand = ''] = wordsAfter('docker', own)
  if (subcommand !== 'exec' && subcommand !== 'run') return []
  const folder = valueOfFlag(readOptions('docker', own, 2), '-w', '--workdir') ?? UNKNOWN
  return [{ words: wordsAfter('docker', own, 2), folder }]
}

const kubectl: Unwrap = (args) =>
  args.includes('--') ? [{ words: args.slice(args.indexOf('--') + 1), folder: UNKNOWN }] : []

const git: Unwrap = (args) => {
  const [subcommand, ...rest] = wordsAfter('git', args)
  const prefix = `alias.${subcommand}=`
  const alias = args.find((word) => word.startsWith(prefix))?.slice(prefix.length)
  if (alias) {
    const script = alias.startsWith('!') ? alias.slice(1) : `git ${alias}`
    return [{ script: `${script} "$@"`, parameters: rest }]
  }
  const [action, ...command] = wordsAfter('', rest)
  if (subcommand === 'bisect' && action === 'run') return [{ words: command }]
  if (subcommand === 'submodule' && action === 'foreach')
    return [{ script: wordsAfter('', command).join(' ') }]
  if (subcommand !== 'rebase') return []
  return rest.flatMap((word, index) => {
    if (word.startsWith('--exec=')) return { script: word.slice('--exec='.length) }
    return word === '-x' || word === '--exec' ? { script: rest[index + 1] ?? '' } : []
  })
}

/** `command -v` only says where a program is. */
const command: Unwrap = (args) =>
  /^-p?v/i.test(args[0] ?? '') ? [] : [{ words: wordsAfter('command', args) }]

const STARTS_A_PROGRAM = /\b(system|popen|subprocess|child_process|spawn|(shell_)?exec[lv]?p?)\b/i

/** A regular expression in JavaScript has an `exec` of its own, as a literal, as it is made or under a name. */
const EXEC_OF_REGEX = /(?:\/[a-z]{0,8}|RegExp\([^\n;]{0,200}?['"`]\))\.exec\(/g
const NAMED_REGEX = /\b(\w+) ?= ?(?:\/[^*/]|(?:new )?RegExp\()/g

function withoutRegexCalls(code: string): string {
  const names = new Set([...code.matchAll(NAMED_REGEX)].map(([, name]) => name))
  return code
    .replace(EXEC_OF_REGEX, '(')
    .replace(/\b(\w+)\.exec\(/g, (call, name: string) => (names.has(name) ? '(' : call))
}

/** Code in another language is not read. If it is given here and may start a program, that could be any. */
const interpreter: Unwrap = (args, input, program) => {
  const hasCode = program.endsWith('awk') || args.some((word) => /^(-\w*[cepr]|--eval)$/.test(word))
  const code = hasCode ? args.join(' ') : input
  return STARTS_A_PROGRAM.test(withoutRegexCalls(code)) ? [{ script: UNKNOWN }] : []
}

const UNWRAPPERS: [programs: string, Unwrap][] = [
  ['sh bash dash ash zsh ksh fish', shell],
  ['sudo doas pkexec', sudo],
  ['builtin exec nohup nice ionice time stdbuf setsid strace unbuffer', after(0)],
  ['busybox caffeinate bunx', after(0)],
  ['timeout chroot taskset chrt', after(1)],
  ['npx runuser', withScriptFlag(1, after(0))],
  ['flock', withScriptFlag(2, after(1))],
  ['su script', withScriptFlag(Infinity, (_args, input) => [{ script: input }])],
  ['uv poetry pipenv', afterSubcommand('run')],
  ['npm pnpm yarn bundle', afterSubcommand('exec', 'dlx')],
  ['watch', (args) => [{ script: wordsAfter('watch', args).join(' ') }]],
  ['python python2 python3 node bun perl ruby php awk gawk', interpreter],
  ['docker podman', docker],
  ...Object.entries({ command, env, find, git, kubectl, parallel, ssh, xargs }),
]

const BY_PROGRAM = new Map(
  UNWRAPPERS.flatMap(([programs, unwrap]) =>
    programs.split(' ').map((program) => [program, unwrap] as const),
  ),
)

export const isWrapper = (program: string): boolean => BY_PROGRAM.has(program)

/** The commands that this one runs in its turn. */
export function innerCommands(program: string, args: string[], input: string): Inner[] {
  return BY_PROGRAM.get(program)?.(args, input, program) ?? []
}
