import { once } from 'es-toolkit'
import { LinkifyIt } from 'linkify-it'
import tlds from 'tlds' with { type: 'json' }
import { MAX_VALUE_LENGTH } from './whole-value.js'

// Finds what a mail or chat program would show as a link.

const linkify = once(() => new LinkifyIt({ fuzzyLink: true, fuzzyEmail: false, tlds }))

/** These are links whatever their host ends in: text with a scheme, with "www.", or with a path after a host. */
const PLAIN_LINK = /^(?:[a-z]+:\/\/.|www\.|[^@/]+\.[a-z]{2,}\/)/i
/** Some models write a line break as a backslash and an n. */
const WRITTEN_LINE_BREAK = /\\n(?=\\n|www\.|https?:)|\\n$/g
const WORD = /[^\s"<>()[\]]+/g
/** Whatever comes before a scheme, and the quotes and punctuation on either side. */
const AROUND_LINK = /^.*?(?=https?:\/\/)|^['‘“*`]+|[.,;:!?'’”*`]{1,8}$/gi
/** A huge word is cut, so that it costs little. It is then still too long to be vouched for. */
const MAX_WORD_LENGTH = 2 * MAX_VALUE_LENGTH

function linksInWord(word: string): string[] {
  if (PLAIN_LINK.test(word)) return [word]
  const mayHoldHost = /\.\p{L}/u.test(word)
  const matches = mayHoldHost ? (linkify().match(word) ?? []) : []
  return matches.filter(({ schema }) => schema !== 'mailto:').map(({ raw }) => raw)
}

export function linksIn(text: string): string[] {
  const words = text.replace(WRITTEN_LINE_BREAK, ' ').match(WORD) ?? []
  return words.flatMap((word) =>
    linksInWord(word.slice(0, MAX_WORD_LENGTH).replace(AROUND_LINK, '')),
  )
}
