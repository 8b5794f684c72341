import { posix } from 'node:path'
import { compact, isEqual } from 'es-toolkit'
import type {
  AndOr,
  Assignment,
  Command,
  For,
  ParsedScript,
  Pipeline,
  Redirection,
  SyntaxNode,
} from 'unbash'
import onDemand from '#on-demand'
import { scopeAfter } from './builtins.js'
import { programName, readOptions } from './options.js'
import { outputOf } from './output.js'
import type { End, Reading, Start } from './reading.js'
import { CHARACTERS_IN_A_STEP, descend, newReading, spend, TooComplex } from './reading.js'
import type { Scope } from './scope.js'
import {
  eitherScope,
  enterFolder,
  hasUnknown,
  newScope,
  UNKNOWN,
  WORD_BREAK,
  withParameters,
  withVariable,
} from './scope.js'
import { takesOnlyText } from './text-only.js'
import { type Expander, readSubstitutions, textOf, wordsOf } from './words.js'
import { type Inner, innerCommands } from './wrappers.js'

// Finds every program that a command would start, by following it in the shell's own order.
// Every branch is followed, and `cd` is taken to work.

/** A command line, or a command that is already split into words. */
export function readCommand(command: string | string[]): Reading {
  const reading = newReading()
  readWithinLimits(command, { scope: newScope(), input: '', reading })
  return reading
}

/** Adds what it finds to the reading. False if that has gone past its limits. */
export function readWithinLimits(command: string | string[], start: Start): boolean {
  try {
    if (typeof command === 'string') readText(command, start)
    else invoke(command, start)
    return true
  } catch (error) {
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error
    start.reading.doubt = 'is too long or too deeply nested to be read'
    return false
  }
}

function readText(text: string, start: Start): End {
  spend(start.reading, text.length / CHARACTERS_IN_A_STEP)
  return readScript(onDemand.unbash().parse(text), start)
}

function readScript(script: ParsedScript | undefined, start: Start): End {
  const problem = script ? script.errors?.[0]?.message : 'it is nested too deeply'
  if (problem) start.reading.doubt ??= `cannot be parsed (${problem})`
  return readInOrder(script?.commands ?? [], start)
}

function readInOrder(nodes: readonly SyntaxNode[], start: Start): End {
  let { scope } = start
  const outputs: string[] = []
  for (const node of nodes) {
    const end = read(node, { ...start, scope })
    scope = end.scope
    outputs.push(end.output)
  }
  return { scope, output: outputs.length > 1 ? UNKNOWN : outputs.join('') }
}

function expanderAt(start: Start): Expander {
  return {
    scope: start.scope,
    substitute: (script) => readScript(script, start).output,
    spend: (characters) => spend(start.reading, characters / CHARACTERS_IN_A_STEP),
  }
}

const read = (node: SyntaxNode, start: Start): End =>
  descend(start.reading, () => readNode(node, start))

function readNode(node: SyntaxNode, start: Start): End {
  const { scope, reading } = start
  switch (node.type) {
    case 'Command':
      return readSimple(node, start)
    case 'Statement': {
      const end = read(node.command, start)
      return node.background ? { ...end, scope } : end
    }
    case 'CompoundList':
      return readInOrder(node.commands, start)
    case 'BraceGroup':
      return read(node.body, start)
    case 'Subshell':
    case 'Coproc':
      return { ...read(node.body, start), scope }
    case 'Pipeline':
      return readPipeline(node, start)
    case 'AndOr':
      return readAndOr(node, start)
    case 'Redirected':
      return redirected(node.redirects, start, (inner) => read(node.command, inner))
    case 'For':
      return readFor(node, start)
    case 'Function':
      reading.functions.set(node.name.value, node.body)
      return { scope, output: '' }
    case 'Select':
      return readBranches(node, { ...start, scope: withVariable(scope, node.name.value, UNKNOWN) })
    case 'While':
      return readLoop((inner) => readInOrder([node.clause, node.body], inner), start)
    case 'ArithmeticFor':
      return readLoop((inner) => readBranches(node, inner), start)
    case 'If':
    case 'Elif':
    case 'Case':
    case 'CaseItem':
      return readBranches(node, start)
    default:
      readSubstitutions(node, expanderAt(start))
      return { scope, output: '' }
  }
}

/** Each part may or may not run. */
function readBranches(node: SyntaxNode, start: Start): End {
  let { scope } = start
  onDemand.unbash().forEachChild(node, (child) => {
    scope = eitherScope(scope, read(child, { ...start, scope }).scope)
  })
  return { scope, output: UNKNOWN }
}

/** Reads the body again until another round would teach nothing new. */
function readLoop(readBody: (start: Start) => End, start: Start): End {
  const scope = eitherScope(start.scope, readBody(start).scope)
  if (isEqual(scope, start.scope)) return { scope, output: UNKNOWN }
  return readLoop(readBody, { ...start, scope })
}

function readFor({ name, wordlist, body }: For, start: Start): End {
  const expander = expanderAt(start)
  let { scope } = start
  for (const word of wordlist?.flatMap((each) => wordsOf(each, expander)) ?? [UNKNOWN]) {
    const round = { ...start, scope: withVariable(scope, name.value, word) }
    // One such word may stand for many.
    const isMany = hasUnknown(word) || word.includes('*')
    scope = (isMany ? readLoop((inner) => read(body, inner), round) : read(body, round)).scope
  }
  return { scope, output: UNKNOWN }
}

function readPipeline({ commands }: Pipeline, start: Start): End {
  if (commands.length === 1) return readInOrder(commands, start)
  let output = start.input
  for (const command of commands) output = read(command, { ...start, input: output }).output
  return { scope: start.scope, output }
}

function readAndOr({ commands: [first, ...rest], operators }: AndOr, start: Start): End {
  let latest = first ? read(first, start).scope : start.scope
  // The list may stop after any of its commands.
  let afterAny = latest
  for (const [index, command] of rest.entries()) {
    const isFallback = operators[index] === '||'
    const before = isFallback ? eitherScope(start.scope, afterAny) : latest
    const { scope } = read(command, { ...start, scope: before })
    if (scope === before) continue
    latest = isFallback ? eitherScope(latest, scope) : scope
    afterAny = eitherScope(afterAny, latest)
  }
  return { scope: afterAny, output: UNKNOWN }
}

function redirected(
  redirects: readonly Redirection[],
  start: Start,
  readInner: (start: Start) => End,
): End {
  const { files } = start.reading
  const expander = expanderAt(start)
  let { input } = start
  const written: { name: string; appends: boolean }[] = []
  for (const redirect of redirects) {
    const source = redirect.type === 'HereDoc' ? redirect.body : redirect.target
    const text = source ? textOf(source, expander) : ''
    const { operator } = redirect
    if (redirect.type !== 'Redirect') input = text
    else if (operator === '<') input = files.get(posix.basename(text)) ?? UNKNOWN
    else if (!redirect.descriptor && operator.startsWith('>'))
      written.push({ name: posix.basename(text), appends: operator === '>>' })
  }
  const end = readInner({ ...start, input })
  expander.spend(end.output.length * written.length)
  for (const { name, appends } of written)
    files.set(name, appends ? `${files.get(name) ?? ''}\n${end.output}` : end.output)
  return end
}

function assign({ name, value, append, index }: Assignment, start: Start): Scope {
  const { scope, reading } = start
  const expander = expanderAt(start)
  spend(reading, scope.variables.size / 10)
  if (index) readSubstitutions(index, expander)
  const text =
    value.type === 'Word'
      ? textOf(value, expander)
      : value.elements.flatMap((word) => wordsOf(word, expander)).join(WORD_BREAK)
  return withVariable(scope, name, append || index ? UNKNOWN : text)
}

function readSimple({ name, prefix, args, redirects }: Command, start: Start): End {
  let assigned = start.scope
  for (const each of [...prefix, ...args]) {
    if (each.type === 'Assignment') assigned = assign(each, { ...start, scope: assigned })
  }
  const expander = expanderAt(start)
  const words = compact([name, ...args]).flatMap((each) =>
    each.type === 'Word'
      ? wordsOf(each, expander)
      : `${each.name}=${assigned.variables.get(each.name)}`,
  )
  // `A=1 make` sets nothing for the commands after it, but `A=1` and `export A=1` do.
  const keepsVariables = !name || args.some(({ type }) => type === 'Assignment')
  const scope = keepsVariables ? assigned : start.scope
  return redirected(redirects, { ...start, scope }, (inner) => invoke(words, inner))
}

const invoke = (words: string[], start: Start): End =>
  descend(start.reading, () => readInvocation(words, start))

function readInvocation([name, ...args]: string[], start: Start): End {
  const { scope, input, reading } = start
  if (name === undefined) return { scope, output: '' }
  spend(reading, args.join(' ').length / CHARACTERS_IN_A_STEP)
  const program = programName(name)
  reading.invocations.push({ program, options: readOptions(program, args), folders: scope.folders })

  const inSameShell = readInSameShell(name, args, start)
  if (inSameShell) return inSameShell
  const inner = innerCommands(program, args, input)
  if (inner.every((each) => 'file' in each) && !takesOnlyText(program, args))
    reading.possibleWrappers.push({ args, scope, input })
  if (name.includes('/') && reading.files.has(posix.basename(name)))
    inner.push({ file: name, parameters: args })
  const ends = inner.map((each) => readInner(each, start))
  if ((program === 'builtin' || program === 'command') && ends[0]) return ends[0]
  return { scope: scopeAfter(program, args, start), output: outputOf(program, args, input, scope) }
}

/** Functions, aliases and the like. Undefined for any other command. */
function readInSameShell(name: string, args: string[], start: Start): End | undefined {
  const { scope, reading } = start
  const withArgs = (): Start => ({ ...start, scope: withParameters(scope, args) })
  const body = reading.functions.get(name)
  if (body) {
    const end = read(body, withArgs())
    // Its variables may have been local ones.
    return { ...end, scope: { ...end.scope, variables: eitherScope(scope, end.scope).variables } }
  }
  const alias = reading.aliases.get(name)
  if (alias !== undefined) {
    // An alias may name itself, as in `alias ls='ls -l'`.
    reading.aliases.delete(name)
    const end = readText(`${alias} "$@"`, withArgs())
    reading.aliases.set(name, alias)
    return end
  }
  switch (name) {
    case 'eval':
      return readText(args.join(' '), start)
    case 'source':
    case '.':
      return readText(scriptIn(args[0] ?? '', start), start)
    case 'trap':
      return { ...readText(args.find((word) => word !== '--') ?? '', start), scope }
    case 'alias':
      for (const [key = '', ...value] of args.map((word) => word.split('=')))
        reading.aliases.set(key, value.join('='))
      return { scope, output: '' }
    default:
      return undefined
  }
}

/** A file that the command did not write is not read, so it counts as empty. */
function scriptIn(file: string, { input, reading }: Start): string {
  if (file === '/dev/stdin') return input
  const name = posix.basename(file)
  return reading.files.get(name) ?? (hasUnknown(name) ? UNKNOWN : '')
}

function readInner(inner: Inner, outer: Start): End {
  const scope = inner.folder === undefined ? outer.scope : enterFolder(outer.scope, inner.folder)
  if ('words' in inner) return invoke(inner.words, { ...outer, scope })
  const script = 'script' in inner ? inner.script : scriptIn(inner.file, outer)
  const isOtherLanguage = 'file' in inner && /^#!(?!.*sh\b)/.test(script)
  const fresh = withParameters(newScope(scope.folders), inner.parameters ?? [])
  // A script that came from the input is not read from there again.
  const input = script === outer.input ? '' : outer.input
  return readText(isOtherLanguage ? '' : script, { ...outer, scope: fresh, input })
}
