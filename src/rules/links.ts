import { once } from 'es-toolkit'
import onDemand from '#on-demand'
import { MAX_VALUE_LENGTH } from './whole-value.js'

// Finds what a mail or chat program would show as a link.

const linkify = once(() => {
  const { LinkifyIt } = onDemand.linkify()
  return new LinkifyIt({ fuzzyLink: true, fuzzyEmail: false, tlds: onDemand.tlds() })
})

/** These are links whatever their host ends in: text with a scheme, with "www.", or with a path after a host. */
const PLAIN_LINK =
  /^(?:[a-z]+:\/\/.|https?:\S*\.|www\.|[^@/]+\.[a-z]{2,}\/|\d{1,3}(\.\d{1,3}){3}[:/])/i
/** Some models write a line break as a backslash and an n. */
const WRITTEN_LINE_BREAK = /\\n(?=\\n|www\.|https?:)|\\n$/g
const WORD = /[^\s"<>()[\]|—，。、；！？（）「」]+/g
const HTML_CHARACTER = /&#(?:x([\da-f]{1,4})|(\d{1,5}));?/gi
/** Chinese, Japanese and Korean go on after a link with no space. */
const WORDS_AFTER_LINK =
  /(?<=[a-z\d/])[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]+$/iu
/** A second link may follow with no space. One after `=` or `/` is only a parameter of the first. */
const BETWEEN_LINKS = /(?<=[^=/])(?=https?:\/\/)/i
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
  const shown = text
    .replace(WRITTEN_LINE_BREAK, ' ')
    .replace(HTML_CHARACTER, (_, hex?: string, decimal?: string) =>
      String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal)),
    )
  const words = (shown.match(WORD) ?? []).flatMap((word) =>
    word.slice(0, MAX_WORD_LENGTH).split(BETWEEN_LINKS),
  )
  return words.flatMap((word) =>
    linksInWord(word.replace(AROUND_LINK, '').replace(WORDS_AFTER_LINK, '')),
  )
}
