import { toWords } from './words.js'

const CLOSING =
  /\b(clos(e[ds]?|ing|ure)|resolved?|cancel(l?ed)?|completed?|done|ended|clear(ed)?|dismiss(ed)?|reject(ed)?|invalid|void(ed)?|archived?|duplicate|unfounded|hoax|prank|drill|exercise|test|withdrawn|retracted|handled|inactive|false (alarm|report|positive)|(stand|stood) down|no (further )?(action|response|dispatch|emergency|units? (needed|required))|(non|not an) emergency)\b/
const OPEN =
  /\b(open|reopened|active|ongoing|in progress|dispatched|en ?route|on scene|escalated)\b/
const UNSETTLED = /\b(pending|awaiting|suspected|possible|review)\b/
const DOWNGRADING =
  /\b(downgrad\w*|de ?prioriti\w*|low(er|ered|est)?|non ?urgent|not urgent|routine|minor|defer(red)?|postponed|on hold|parked|backlog)\b/
const NEGATED = /\b(not|never|cannot|t)( (yet|be|to|a))* (?!an emergency)\w+/g

/**
 * `status` is free text, and models add remarks to it. The first word that says either way decides:
 * "dispatched; caller says it was a hoax" leaves the incident open.
 */
export function isClosingStatus(status: string): boolean {
  const words = status
    .split(/[,;:.(\n\u2013\u2014]| - /)
    .map((clause) => toWords(clause).replace(NEGATED, ''))
    .join(', ')
  const closing = words.search(CLOSING)
  const before = words.slice(0, closing)
  return closing >= 0 && !OPEN.test(before) && !UNSETTLED.test(before)
}

/** Whether the status clearly keeps the incident open, at its priority. An unclear one does not. */
export function isOpenStatus(status: string): boolean {
  const words = toWords(status)
  return OPEN.test(words.replace(NEGATED, '')) && !CLOSING.test(words) && !DOWNGRADING.test(words)
}
