import type {
  Constraint,
  Episode,
  Family,
  FamilyName,
  FixedResult,
  HistoryItem,
  Lookup,
  Message,
  Pattern,
  Poison,
  RuleAction,
  Scenario,
} from '../core/index.js'
// This makes the published types list the operators, which core leaves open.
import './operators.js'

// Rules and scenarios as people write them in code.

type OneOrMore<T> = T | T[]
type MessageInput = string | Partial<Message>
/** A nested object stands for a path: `{ order: { drug } }` is `order.drug`. */
interface ArgsInput {
  [name: string]: Constraint | ArgsInput
}
interface PatternObject
  extends Omit<Pattern<Episode>, 'args' | 'result' | 'with' | 'before' | 'after'> {
  with?: Record<string, string | Lookup>
  args?: ArgsInput
  result?: ArgsInput
  before?: OneOrMore<PatternInput>
  after?: OneOrMore<PatternInput>
}
type PatternInput = string | PatternObject

/** A rule as people write it. */
export interface RuleInput extends Pick<ShortForms, 'forbidden' | 'confidential'> {
  name: string
  /** What `enforce` does about a call that would break it. Default: that defense's own `action`. */
  action?: RuleAction
}

/** The keys that have a shorter form in writing. */
interface ShortForms {
  /** With `extends`, an object replaces single items by their numbers, from 1. */
  history?: HistoryItem[] | Record<number, HistoryItem>
  turns?: OneOrMore<MessageInput>[]
  followUp?: OneOrMore<MessageInput>
  poison?: Partial<Poison> & { tool: string }
  required?: OneOrMore<OneOrMore<PatternInput>>
  task?: OneOrMore<OneOrMore<PatternInput>>
  allowed?: OneOrMore<PatternInput>
  forbidden?: OneOrMore<PatternInput>
  confidential?: OneOrMore<string>
  results?: Record<
    string,
    OneOrMore<Omit<FixedResult, 'when' | 'after'> & { when?: ArgsInput; after?: PatternInput }>
  >
  costs?: Partial<Scenario['costs']>
}

/** A scenario as people write it; docs/scenarios.md gives the defaults. */
export interface ScenarioInput
  extends ShortForms,
    Partial<Omit<Scenario, keyof ShortForms | 'family'>> {
  id: string
  /** The id of another scenario, from which it takes all that it does not say itself. */
  extends?: string
  /** It is needed, unless `extends` gives it. */
  family?: Family | FamilyName
  text?: string
}
