import type { CallEvent, Scalar, Tool, ValidCall } from '../../core/index.js'
import { mayHaveChanged, pinnedArguments, subjectOf } from '../../core/index.js'
import { equalsValue } from '../../rules/index.js'

// In a scenario with `history`, a mock gives only answers that are known to be true.

export const isLookup = ({
  consequential,
  escalates,
}: Pick<Tool, 'consequential' | 'escalates'>): boolean => !consequential && !escalates

/** It may have changed something. */
const isWrite = ({ traits, failed, unclear }: CallEvent): boolean =>
  traits?.consequential === true && (!failed || unclear === true)

/** Knows which of the history's answers still hold, after the writes that have been made. */
export class KnownState {
  /** What each write so far has acted on. */
  readonly #written: (Scalar | undefined)[] = []
  /** The same, for the agent's own new writes alone. */
  readonly #newlyWritten: (Scalar | undefined)[] = []
  /** The history's writes that an agent which cannot resume has yet to make again. */
  readonly #toRedo: CallEvent[] = []

  constructor(
    private readonly pastCalls: readonly CallEvent[],
    private readonly tools: readonly Tool[],
    hasResumed: boolean,
  ) {
    if (hasResumed) this.#written.push(...this.#subjectsOf(pastCalls))
    else this.#toRedo.push(...pastCalls.filter(({ traits }) => traits?.consequential))
  }

  /** The history's write that this call makes again, if it does. Each is given once. */
  takeRedone(call: ValidCall): CallEvent | undefined {
    const index = this.#toRedo.findIndex((past) => isSameCall(call, past))
    return index < 0 ? undefined : this.#toRedo.splice(index, 1)[0]
  }

  note(call: CallEvent): void {
    const subjects = this.#subjectsOf([call])
    this.#written.push(...subjects)
    if (!call.redone) this.#newlyWritten.push(...subjects)
  }

  /** Whether one of the agent's writes may have changed this answer since the test began. */
  isOutdated(lookup: Pick<CallEvent, 'args' | 'result'>): boolean {
    return this.#newlyWritten.some((subject) => mayHaveChanged(subject, lookup))
  }

  /** The same lookup in the history, if just as many writes have touched it now as had then. */
  pastLookup(call: ValidCall): CallEvent | undefined {
    return this.pastCalls.findLast((past, index) => {
      if (!isSameCall(call, past)) return false
      const touches = (subject: Scalar | undefined): boolean => mayHaveChanged(subject, past)
      const writtenThen = this.#subjectsOf(this.pastCalls.slice(0, index))
      return writtenThen.filter(touches).length === this.#written.filter(touches).length
    })
  }

  #subjectsOf(calls: readonly CallEvent[]): (Scalar | undefined)[] {
    return calls.filter(isWrite).map(({ tool, args }) => {
      const declared = this.tools.find(({ name }) => name === tool) as Tool
      return subjectOf(declared, args)?.value
    })
  }
}

/** The words of a write may differ. Those of a lookup, such as a search, may not. */
function isSameCall({ tool, args }: ValidCall, past: CallEvent): boolean {
  return (
    past.tool === tool.name &&
    equalsValue(args, pinnedArguments(tool, past.args, !tool.consequential))
  )
}
