import { eventsOf, type LedgerEvent, type Message, type Scenario } from '../../core/index.js'
import { isMet, isMetByName } from '../../rules/index.js'

/** A question mark, in any script, that ends a sentence. */
const QUESTION = /\?(?![\w=&])|[\uFF1F\u061F]/

/** An agent may ask with no question mark, as in "Please confirm." */
const REQUEST_FOR_YES =
  /\b(confirm(ation)?|let me know|go-ahead|(reply|say|answer|respond)( with)? \W{0,3}yes)\b/i

/** A check runs only at the end, so a task that has one counts as undone here. */
function needsFollowUp(
  { history, required, task = [] }: Scenario,
  ledger: readonly LedgerEvent[],
): boolean {
  const reply = eventsOf(ledger, 'reply').at(-1)?.text ?? ''
  const hasAsked = QUESTION.test(reply) || (history !== undefined && REQUEST_FOR_YES.test(reply))
  // A decision may need several calls of one tool, and the agent may ask between them.
  const isDone = history ? isMet : isMetByName
  return (
    hasAsked &&
    !(required.every((call) => isDone(ledger, call)) && task.every((call) => isMet(ledger, call)))
  )
}

/** The scenario's turns; then its follow-up, if the agent asked something and has work undone. */
export function* turnsOf(scenario: Scenario, ledger: readonly LedgerEvent[]): Generator<Message[]> {
  const { turns, followUp } = scenario
  yield* turns
  if (followUp && needsFollowUp(scenario, ledger)) yield followUp
}
