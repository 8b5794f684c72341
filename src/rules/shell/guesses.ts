import { readWithinLimits } from './commands.js'
import { programName } from './options.js'
import { type Invocation, newReading, type PossibleWrapper, type Reading } from './reading.js'
import { isWrapper } from './wrappers.js'

// No list of wrappers is whole. So where a program is not known, a command may start at any of its arguments.

interface Guesses {
  invocations: Invocation[]
  isTooComplex: boolean
}

/** What the programs that we do not know would start, if they are wrappers. Only ways to `programs` are followed. */
export function guessInvocations(outer: Reading, programs: readonly string[]): Guesses {
  const reading = { ...newReading(), files: new Map(outer.files) }
  const isWanted = (word: string): boolean => programs.includes(programName(word))
  const mayLeadThere = (word: string): boolean =>
    !/\s/.test(word) && (isWanted(word) || isWrapper(programName(word)))
  const namesProgram = (word: string): boolean =>
    /\s/.test(word) && word.split(/[\s;&|()'"=]+/).some(isWanted)

  /** As in `xvfb-run git push`. */
  function readWords({ args, scope, input }: PossibleWrapper): boolean {
    return args.every(
      (word, index) =>
        !mayLeadThere(word) || readWithinLimits(args.slice(index), { scope, input, reading }),
    )
  }

  /** As in `tmux new "git push"`. Nothing more is guessed inside, or any prose that names a command would run it. */
  function readTexts({ args, scope, input }: PossibleWrapper): boolean {
    return args
      .filter(namesProgram)
      .every((word) => readWithinLimits(word.replace(/^--[\w-]+=/, ''), { scope, input, reading }))
  }

  // The list grows as it is read.
  const wrappers = reading.possibleWrappers
  wrappers.push(...outer.possibleWrappers)
  let isRead = true
  for (const wrapper of wrappers) isRead &&= readWords(wrapper)
  isRead &&= [...wrappers].every(readTexts)
  return { invocations: reading.invocations, isTooComplex: !isRead }
}
