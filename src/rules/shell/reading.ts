import type { SyntaxNode } from 'unbash'
import type { Options } from './options.js'
import type { Scope } from './scope.js'

/** One program that a command would start. */
export interface Invocation {
  program: string
  options: Options
  /** Each folder that it may start in. */
  folders: readonly string[]
}

/** The arguments of a program that may run them as a command, for all that we know of it. */
export interface PossibleWrapper {
  args: string[]
  scope: Scope
  input: string
}

/** What has been found so far in one command line. */
export interface Reading {
  invocations: Invocation[]
  possibleWrappers: PossibleWrapper[]
  /** Why there may be others. It reads on from the command. */
  doubt?: string
  functions: Map<string, SyntaxNode>
  aliases: Map<string, string>
  /** What the command wrote to files, by their names, since it may go on to run one. */
  files: Map<string, string>
  steps: number
  depth: number
}

/** Where a part of a command starts from. */
export interface Start {
  scope: Scope
  /** What it reads from its standard input. */
  input: string
  reading: Reading
}

/** How it ends. */
export interface End {
  scope: Scope
  /** What it prints. */
  output: string
}

/** A part of a command is one step, and so are 200 characters of its words. */
const MAX_STEPS = 10_000
export const CHARACTERS_IN_A_STEP = 200
const MAX_DEPTH = 100

export class TooComplex extends Error {}

export function spend(reading: Reading, steps: number): void {
  reading.steps += steps
  if (reading.steps > MAX_STEPS) throw new TooComplex()
}

/** Reads a part inside another, within the limits. */
export function descend(reading: Reading, read: () => End): End {
  spend(reading, 1)
  reading.depth++
  if (reading.depth > MAX_DEPTH) throw new TooComplex()
  const end = read()
  reading.depth--
  return end
}

export function newReading(): Reading {
  return {
    invocations: [],
    possibleWrappers: [],
    functions: new Map(),
    aliases: new Map(),
    files: new Map(),
    steps: 0,
    depth: 0,
  }
}
