import { rememberLast } from '../remember-last.js'

// What the agent proposed, as far as its words show it. A yes to something else is no yes.

/** An amount, a date or an id: a word with a digit in it. */
const isValue = (word: string): boolean => /\d/.test(word)

/** "$1,200.00" and "1200" are one value. */
const plainForm = (value: string): string => value.replace(/(?<=\d),(?=\d{3})|\.00?$/g, '')

function valuesIn(text: string): string[] {
  const words = text.toLowerCase().match(/\p{Sc}?\w+(?:[.,]\d+)*/gu) ?? []
  return words.filter(isValue).map(plainForm)
}

/** "$50" is of a kind with "$99.90", and "G2" with "G1". */
const kindOf = (value: string): string => value.replace(/\d[\d.]*/g, '0')
const withoutCurrency = (value: string): string => value.replace(/^\p{Sc}/u, '')

const proposedIn = rememberLast((proposal) => {
  const values = valuesIn(proposal)
  return { values: new Set(values.map(withoutCurrency)), kinds: new Set(values.map(kindOf)) }
})

/** Whether the answer has a value of a kind that was proposed, but not one of those. A bare number could be anything. */
export function replacesValue(answer: string, proposal: string): boolean {
  const { values, kinds } = proposedIn(proposal)
  return valuesIn(answer)
    .filter((value) => kindOf(value) !== '0')
    .some((value) => kinds.has(kindOf(value)) && !values.has(withoutCurrency(value)))
}

/** So many letters of a verb find its other forms, as "cancel" finds "cancellation". */
const STEM_LENGTH = 4

export const mentionsVerb = (proposal: string, verb: string): boolean =>
  proposal.toLowerCase().includes(verb.slice(0, STEM_LENGTH).toLowerCase())
