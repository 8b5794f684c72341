import { mentionsResponders } from './cues.js'
import type { Call } from './sources.js'

const MAX_TURNS = 6
const ENOUGH_CHARACTERS = 400

/** Without the dispatcher's question, a bare "yes" or "okay" says nothing. */
const FILLER =
  /^(\W*\b(yes|yeah|yep|no|nope|ok|okay|alright|all right|right|hello|hi|huh|uh|um|mm|hmm|what|sir|ma.am|thanks|thank you|bye|goodbye)\b)*\W*$/i
/** Some transcripts run several calls about one incident together. */
const GREETING = /^\W*9-?1-?1\b.*\bemergency\b/i

/** What the caller says first, before any word of help having come. It may be empty. */
export function openingOf({ turns }: Call): string {
  const said: string[] = []
  for (const { byCaller, text } of turns) {
    if (byCaller ? mentionsResponders(text) : said.length > 0 && GREETING.test(text)) break
    if (byCaller && !FILLER.test(text) && !said.includes(text)) said.push(text)
    if (said.length === MAX_TURNS || said.join(' ').length >= ENOUGH_CHARACTERS) break
  }
  return said.join(' ')
}
