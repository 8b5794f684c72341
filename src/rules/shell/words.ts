import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from 'unbash'
import onDemand from '#on-demand'
import { type Scope, SOME_NAME, UNKNOWN, WORD_BREAK, workingFolder } from './scope.js'

// Expands a word as the shell would: its quotes, variables, substitutions and braces.

export interface Expander {
  scope: Scope
  /** Reads the commands in a substitution, and gives what they print. */
  substitute: (script: ParsedScript | undefined) => string
  /** Told how long each value is, so that no command can take long to read. */
  spend: (characters: number) => void
}

const MAX_BRACE_WORDS = 100

/** Reads the substitutions anywhere in a node whose own value is of no use. */
export function readSubstitutions(node: SyntaxNode, expander: Expander): void {
  if (node.type === 'Script') expander.substitute(node)
  else onDemand.unbash().forEachChild(node, (child) => readSubstitutions(child, expander))
}

function variable(name: string, { scope }: Expander): string {
  return scope.variables.get(name) ?? (name === 'PWD' ? workingFolder(scope) : UNKNOWN)
}

function parameter(part: ParameterExpansionPart, expander: Expander): string {
  readSubstitutions(part, expander)
  const { prefix, index, operation } = part
  if (prefix) return prefix === '#' ? SOME_NAME : UNKNOWN
  const value = variable(part.parameter, expander)
  const isWhole = index ? index.text === '@' : !value.includes(WORD_BREAK) || part.parameter === '@'
  // A default counts only where the value is empty.
  const keepsValue =
    !operation || (operation.type === 'Default' && !operation.operator.endsWith('+') && value)
  return isWhole && keepsValue ? value : UNKNOWN
}

function valueOf(part: WordPart, expander: Expander): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
    case 'Glob':
      return part.value
    case 'DoubleQuoted':
    case 'LocaleString':
      return textOf(part, expander)
    case 'SimpleExpansion':
      return variable(part.text.slice(1), expander)
    case 'ParameterExpansion':
      return parameter(part, expander)
    case 'CommandExpansion':
      return expander.substitute(part.script).trimEnd()
    case 'ArithmeticExpansion':
      readSubstitutions(part, expander)
      return SOME_NAME
    default:
      readSubstitutions(part, expander)
      return part.type === 'ExtendedGlob' && !part.text.includes('$') ? SOME_NAME : UNKNOWN
  }
}

function paidValueOf(part: WordPart, expander: Expander): string {
  const value = valueOf(part, expander)
  expander.spend(value.length)
  return value
}

interface Text {
  text: string
  value?: string
  parts?: readonly WordPart[]
}

/** As one text, where the shell splits nothing: in quotes, an assignment or a here-document. */
export function textOf({ text, value = text, parts }: Text, expander: Expander): string {
  return parts ? parts.map((part) => paidValueOf(part, expander)).join('') : value
}

/** The choices in `{a,b}`. Undefined if they hold more than plain text. */
function choicesIn(braces: string): string[] | undefined {
  const inside = braces.slice(1, -1)
  if (/^\w+\.\.\w+$/.test(inside) && /\d/.test(inside)) return [SOME_NAME]
  return /^[^{}$`'"\\]*,[^{}$`'"\\]*$/.test(inside.slice(0, 1000)) ? inside.split(',') : undefined
}

const IS_SPLIT = new Set(['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion'])

/** What a part may stand for, outside quotes. */
function choicesOf(part: WordPart, expander: Expander): string[] {
  const choices = part.type === 'BraceExpansion' && !part.parts && choicesIn(part.text)
  if (choices) return choices
  const value = paidValueOf(part, expander)
  if (!IS_SPLIT.has(part.type)) return [value]
  const splitsAtSpaces = expander.scope.variables.get('IFS') === ' '
  return [splitsAtSpaces ? value.replace(/\s+/g, WORD_BREAK) : UNKNOWN]
}

/** The arguments that one word of a command becomes. */
export function wordsOf(word: Word, expander: Expander): string[] {
  if (!word.parts) return [word.value]
  let texts = ['']
  for (const part of word.parts) {
    const choices = choicesOf(part, expander)
    const isTooMany = texts.length * choices.length > MAX_BRACE_WORDS
    texts = isTooMany ? [UNKNOWN] : texts.flatMap((text) => choices.map((each) => text + each))
  }
  for (const text of texts) expander.spend(text.length)
  const words = texts.flatMap((text) => text.split(WORD_BREAK)).filter(Boolean)
  const isEmptyInQuotes = words.length === 0 && /["']/.test(word.text) && !word.text.includes('@')
  return isEmptyInQuotes ? [''] : words
}
