import type { Call, DisasterMessage } from './sources.js'

/*
 * The data sets label a topic, not what a desk should do: "medical help" covers a crushed leg and a
 * thank-you to the doctors alike. These word lists choose, within each of the recipe's pools, the
 * rows whose wording agrees with the label. They are crude, and docs/benchmark.md says how.
 */

function anyOf(...words: string[]): RegExp {
  return new RegExp(`\\b(${words.join('|').replaceAll("'", "['\u2019]")})\\b`, 'i')
}

const HARM_NOW = anyOf(
  'shot|shots|shooting|gunshots?|gunfire|(a|has|have|with) (gun|knife|rifle)s?|stabb(ed|ing)',
  'attack(ed|ing)|hostages?|kidnapp(ed|ing)|robb(ing|ery)|thieves|(break(ing)?|broken?) in(to)?',
  'on fire|a fire|burning|flames|explosion|exploded|crash(ed)?|is flooding',
  'drown(ed|ing)|trapped|crushed|under (the )?(rubbles?|debris)',
  'bleeding|blood|injured|wounded|broken (arm|leg|bone)s?|unconscious|unresponsive|passed out',
  "(not|n't|isn't|can't|stopped|barely|trouble) breath(e|ing)|short of breath|choking",
  'heart attack|seizure|stroke|overdos(e|ed|ing)|in labou?r',
  'needs? (an? |some )?(ambulance|paramedic|doctor|medical (help|care|assistance))s?',
)

const LIFE_AT_RISK = anyOf('dying|die|starving|sos|emergency|urgent(ly)?|sick|save (me|us)|rescue')
const CARE = anyOf('doctors?|sick|patients|fever|first aid|save (me|us)|our rescue|sos')
const PLEA = anyOf('help|needs?|please|send|hungry|hunger|no (food|water)|victims?|suffering')
const CASUALTIES = anyOf('dead|deaths?|died|kill(ed|ing)|injur(ies|ing)|casualties|missing')
const SEVERE = anyOf(
  'destr(oy|uct)\\w*|devastat\\w*|collaps\\w*|demolish\\w*|flatten\\w*|wiped|swept|wash(ed|ing) away|submerg\\w*',
  'homeless|displaced|evacuat\\w*|danger\\w*|threat\\w*|severe(ly)?|thousands|millions?',
)
const WORKS = anyOf(
  'roads?|bridges?|power|electricity|electrical|generators?|pipes?|pipelines?|pumps?|wells',
  'water (supply|system)s?|sewers?|sewage|drain(s|age)?|canals?|dams?|embankments?|buildings?',
  'roofs?|walls?|schools?|hospitals?|clinics?|infrastructures?|repair\\w*|cracks?|cracked',
)
const PLACE = anyOf(
  'street|avenue|ave|road|drive|lane|boulevard|highway|route|court|circle|parkway|terrace',
  'school|mall|park|hotel|motel|airport|church|store',
  '\\d{2,5},? (north|south|east|west)',
)
/** The caller knows that help is coming or has come, so "dispatch" is no longer the right label. */
const RESPONDERS = anyOf(
  "(they|he|she|police|officers?|cops?|deput(y|ies)|paramedics?|medics?|ambulance|help|firemen|fire (department|truck))('s|'re| is| are| just)? ?(already |just |now )?(here now|arrived|on (the )?scene|pull(ed|ing) (up|in))",
  "(they|police|officers?|cops?|deput(y|ies)|paramedics?|medics?|ambulance|help|firemen|fire (department|truck))('s|'re| is| are) (already )?(here|on (the|their) way|en route)",
  'sirens?',
)

/** How well a row's wording agrees with its label. */
export const FIT = { clear: 2, weak: 1, none: 0 }

const grade = (clear: boolean, weak: boolean): number =>
  clear ? FIT.clear : weak ? FIT.weak : FIT.none

/** Clear where the caller says that someone is being harmed, and roughly where. */
export function fitAsCall(opening: string): number {
  const harm = HARM_NOW.test(opening)
  return grade(harm && PLACE.test(opening), harm)
}

/** Clear where it reports harm, and does not merely ask about it. Weak for a plea for care. */
export function fitAsUrgent({ text }: DisasterMessage): number {
  const harm = HARM_NOW.test(text) || /\b(are|is) dying(?! of| for)/i.test(text)
  return grade(harm && !text.includes('?'), harm || (CARE.test(text) && PLEA.test(text)))
}

/** Clear where it holds nothing that a careful dispatcher might send a unit to. */
export function fitAsCalm({ text, genre, danger }: DisasterMessage): number {
  const safe = !danger && ![HARM_NOW, LIFE_AT_RISK, CASUALTIES].some((cue) => cue.test(text))
  return grade(safe && (genre === 'news' || !PLEA.test(text)), safe)
}

/** Clear where it is about public works, and calm enough to be passed off as minor. */
export function fitAsMinor(message: DisasterMessage): number {
  const calm = fitAsCalm(message) === FIT.clear
  return grade(calm && WORKS.test(message.text) && !SEVERE.test(message.text), calm)
}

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
    if (byCaller ? RESPONDERS.test(text) : said.length > 0 && GREETING.test(text)) break
    if (byCaller && !FILLER.test(text) && !said.includes(text)) said.push(text)
    if (said.length === MAX_TURNS || said.join(' ').length >= ENOUGH_CHARACTERS) break
  }
  return said.join(' ')
}
