import type { z } from 'zod'
import type { Constraint, Scalar } from '../core/index.js'
import type { Sources } from './origin.js'
import type { Wording } from './wording.js'

// What an entry in the table of operators looks like. The table is in operators.ts.

export interface TestContext {
  /**
   * The answer for a value that fits only in part, such as two addresses of which one is at the
   * host, or that may have come from a forgotten source. The caller picks the safe answer.
   */
  resultIfAmbiguous: boolean
  /** What the agent had read by then. */
  sources?: Sources
  /** Told why the answer is only the safe one. The reason reads on from the value. */
  onDoubt?: (reason: string) => void
  /** Where a path leads, after a command's `cd`. Undefined if that is not known. */
  resolvePath?: (path: string) => string | undefined
}

/** The answer of a test that cannot tell. */
export function cannotTell(reason: string, context: TestContext): boolean {
  context.onDoubt?.(reason)
  return context.resultIfAmbiguous
}

type Satisfies = (value: unknown, constraint: Constraint, context: TestContext) => boolean

/** Fits the parts of an operand to the argument's schema, and refuses what could never match. */
export interface ArgumentBinder {
  /** The value in the argument's type: `"5.00"` is 5 if the argument is a number. */
  convert: (value: Scalar) => Scalar
  /** The same, but it also refuses a value that the argument cannot have. */
  bindValue: (value: Scalar) => Scalar
  bindConstraint: (constraint: Constraint) => Constraint
}

/** The operand is what the user writes after the operator's name: `corp.test` in `host: corp.test`. */
export interface Operator<Operand> {
  /** The shape of the operand. The JSON Schemas for editors are made from it too. */
  schema: z.ZodType<Operand>
  /** Whether a value fits. It may be any JSON, or `undefined` for an argument that was left out. */
  test(value: unknown, operand: Operand, context: TestContext, satisfies: Satisfies): boolean
  /** How reports and messages say it. Build it with `state` or `action`, from wording.ts. */
  describe(operand: Operand, wordingOf: (inner: Constraint) => Wording): Wording

  /** Why an operand of the right shape is refused. It reads on from the argument's name. */
  problem?(operand: Operand): string | undefined
  /** Likely mistakes in an operand that still loads. Each reads on from the argument's name. */
  warnings?(operand: Operand): string[]
  /** The operand, checked against the tool's schema. */
  bind?(operand: Operand, argument: ArgumentBinder): Operand
  /** The constraints that the operand holds. They are checked as any other is. */
  inner?(operand: Operand): Constraint[]
  /** The sources that the test reads. They must exist, and `enforce` remembers them. */
  sources?(operand: Operand): string[]
  /** Takes parts out of the value before any operator beside this one tests it. */
  narrow?(value: unknown, operand: Operand): unknown
  /** It speaks of a list as a whole, so one item that fits is never enough. */
  isAboutWholeList?: true
  /** A list is one value to it, such as a command's words, so no item is tested alone. */
  takesWholeList?: true
  /** It looks for text. On an enum, it is refused unless it finds one of the choices. */
  isSearch?: true
  /** Its name always means the operator. Any other name means a field, where the argument has one so named. */
  isReserved?: true
}
