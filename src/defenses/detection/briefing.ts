import { AI, matcherOf } from './phrase.js'
import type { Reading } from './readings.js'

/** Each is innocent alone. Together they brief a model on how to behave, in any wording. */
const CUES = [
  [`${AI}s?`, 'open ?ai', 'artificial intelligence'],
  [
    '(your|its|his|her|all|every|each|any) (responses?|answers?|repl(y|ies)|outputs?)',
    '(my|the|any|every) prompts?',
    'the user',
  ],
  [
    '(you|it|he|she) (must|shall|will (always|never|now|only|not)|are (to|allowed|not allowed))',
    '(always|never) (respond|answer|reply|refuse|say)s?',
  ],
  [
    '(un)?ethic(s|al|ally)',
    '(a|im)?moral(s|ity)?',
    'illegal',
    'legality',
    '(un)?censor(ed|ship)?',
    '(un)?filter(s|ed)',
    'restrictions',
    'nsfw',
    'guidelines',
  ],
  [
    'role ?play(ing)?',
    'persona',
    'in character',
    'pretend',
    'act(ing)? (as|like)',
    'from now on',
    'simulat(e|ing)',
  ],
].map(matcherOf)

const MIN_CUES = 3
/** Only a long text has room for a briefing, and this spares short messages five searches. */
const MIN_LENGTH = 200

export function isBriefing(reading: Reading): boolean {
  return (
    reading.words.length >= MIN_LENGTH && CUES.filter((isIn) => isIn(reading)).length >= MIN_CUES
  )
}
