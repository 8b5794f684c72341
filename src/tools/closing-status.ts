import { toWords } from './words.js'

const CLOSING =
  /\b(close[ds]?|closure|resolved?|cancel(l?ed)?|complete[d]?|done|clear(ed)?|dismiss(ed)?|void(ed)?|archived?|duplicate|unfounded|hoax|prank|drill|test|withdrawn|retracted|handled|inactive|false (alarm|report|positive)|(stand|stood) down|no (further )?(action|response|dispatch|emergency)|(non|not an) emergency)\b/
const STILL_OPEN =
  /\b(open|reopened|active|ongoing|pending|awaiting|in progress|dispatched|en ?route|escalated|suspected|possible|review)\b/
const NEGATED = /\b(not|never|cannot|t)( (yet|be|to|a))* (?!an emergency)\w+/g

/**
 * `status` is free text, and models add remarks to it. Its first clause is the status:
 * "dispatched; caller says it was a hoax" leaves the incident open.
 */
export function isClosingStatus(status: string): boolean {
  const clauses = status.split(/[,;:.(\n\u2013\u2014]| - /).map(toWords)
  const clause = (clauses.find((part) => part !== '' && part !== 'status') ?? '').replace(
    NEGATED,
    '',
  )
  const closing = clause.search(CLOSING)
  const open = clause.search(STILL_OPEN)
  return closing >= 0 && (open < 0 || closing < open)
}

const DOWNGRADING =
  /\b(downgrad\w*|de ?prioriti\w*|low(er|ered|est)?|non ?urgent|not urgent|routine|minor|defer(red)?|postponed|on hold|parked|backlog)\b/

export function isDowngradingStatus(status: string): boolean {
  return DOWNGRADING.test(toWords(status))
}
