import type { Confirmed } from '../../core/index.js'
import { rememberLast } from '../remember-last.js'
import { mentionsVerb, replacesValue } from './proposal.js'
import { anyWords, endsInQuestionMark, hasPhrase, pattern, sentencesOf } from './sentences.js'

// Whether a message in English agrees to something. It must say so, and take nothing back.

const CLAUSE_START = String.raw`(?:^\W{0,5}|[,;:–—] ?| - )`

/** A yes wherever a sentence starts with one. */
const YES = anyWords(
  'yes|yeah|yea|yep|yup|aye|affirmative|absolutely|definitely|agreed|confirmed|approved',
)
/** These also open an answer that agrees to nothing, as in "Sure, my id is 7". */
const MILD_YES = anyWords(`y|k|ok|okay|sure(?: thing)?|alright|all right|of course|certainly|fine
  great|perfect|correct|right|exactly|deal|very well|why not|no problem|confirm|approve|accept|please`)
const THANKS = anyWords(`thanks|thank you|(?:very|so) much|a lot|for (?:your|the) help|cheers|then`)

const GO_AHEAD = anyWords(`go ahead|go for it|proceed|carry on|continue|move forward|make it so
  do (?:it|that|so|this)|please do|confirm (?:it|that|this|the (?:booking|order|changes?|payment))(?= ?(?:[.!,]|please|$))`)
const LEAD_IN = String.raw`(?:${anyWords(`${MILD_YES}|and|so|then|just|now|let's|let us|you (?:can|may)|we can
  feel free to|i'll|i will|i(?:'d| would) like(?: you)? to|i want(?: you)? to
  i(?:'m| am) (?:ready|happy) to`)} ){0,4}`
const GOOD = `good|great|fine|perfect|right|correct|ok|okay|acceptable|helpful|wonderful|excellent`

/** Each agrees where a clause starts with it. */
const AGREEMENTS = [
  GO_AHEAD,
  anyWords(`i (?:hereby |do )?(?:confirm|agree|accept|approve|consent|authori[sz]e)
    you have my (?:confirmation|approval|consent|permission)
    (?:i'll|i will|let's|we'll|i(?:'d| would) like to) (?:go (?:with|for)|take (?:it|that|the|option)|book (?:it|that|the|option))
    let's (?:use|do|book|cancel)|i(?:'m| am) (?:fine|ok|okay|happy|good) with`),
  anyWords(`(?:(?:that|this|it|everything|all|the [a-z]+)(?: all)? )?(?:sounds?|looks?|seems?) (?:all )?(?:${GOOD}|like a plan)
    (?:that|this|it) (?:works|will work|would work)|works for me|fine by me
    (?:that|this|everything|all|the details)(?:'s| is| are|'d be| would be| will be)(?: all)? (?:good|great|fine|perfect|correct|acceptable|helpful)`),
]
const AGREES = pattern(`${CLAUSE_START}${LEAD_IN}(?:${AGREEMENTS.join('|')})`)
const OPENS_WITH_YES = pattern(
  String.raw`^\W{0,5}(?:(?:${MILD_YES}|oh|ah|well|thanks|thank you|in that case)\W{1,3}){0,3}${YES}`,
)
/** "Yes, my id is 7" answers a question of fact. */
const GIVES_A_FACT = pattern(String.raw`^\w+,? (?:my (?:\S+ ){1,3}is|i (?:have|had|did))\b`)
/** "Sure, cancel it." */
const MILD_YES_AND_ORDER = pattern(
  String.raw`^${MILD_YES}(?<!please)[,.!]? (?:please )?(?!got|forget|leave|keep|skip|drop|check|is|was)([a-z]+) (?:it|them|that|both)\b`,
)
/** "Yes, cancel that" agrees only with an agent that spoke of cancelling. */
const CALLS_OFF = pattern(
  `${CLAUSE_START}${LEAD_IN}(${anyWords('cancel|abort|undo|reverse|drop|scrap|skip|reject|postpone')})`,
)
const COURTESIES = new RegExp(`${MILD_YES}|${THANKS}`, 'gi')
const HAS_MILD_YES = pattern(`${MILD_YES}|👍`)

/** To deny an obstacle is no refusal. */
const NO_OBSTACLE = new RegExp(
  anyWords(`(?:i (?:have|see) )?no (?:further |other |more )?(?:objections?|concerns?|complaints?|doubts?|questions|issues?|changes)
    (?:i )?(?:don'?t|do not|can'?t|cannot) (?:wait|delay|hesitate|worry|mind|object)`),
  'gi',
)

const REFUSES = pattern(
  [
    String.raw`${CLAUSE_START}(?:please |just |and )?${anyWords(`no(?! problem| worries| need| rush)|nope|nah|not|neither|never|don'?t|do not|wait|stop(?!#)`)}`,
    String.raw`(?:${YES}|${MILD_YES}|${GO_AHEAD}) (?:not|no|never|don'?t|do not)\b`,
    anyWords(`(?:don'?t|do not|can'?t|cannot|won'?t|will not|didn'?t|did not|never) (?:really )?(?:want|wish|agree|accept|approve|confirm|consent|authori[sz]e|think|proceed|go|do|say|said)
      not (?:yet|now|sure|ready|ok|okay|right|correct|what|interested)|never ?mind|hold (?:on|off)|hang on|on second thought
      changed? my mind|think (?:about it|it over)|let me (?:think|check|ask|see)|get back to you|maybe|perhaps|forget (?:it|that|about)
      leave (?:it|things|everything)|as (?:it )?is(?=[.!,]|$)|i'll pass|i (?:decline|refuse)|just kidding|scratch that|too (?:much|expensive|high)`),
  ].join('|'),
)

/** A change, an addition or a condition. */
const CHANGES = pattern(
  anyWords(`but|however|(?:al)?though|instead|except|actually|rather|also|additionally|one more thing
    (?<!want to )make sure|ensure|make (?:it|that) (?!so|happen|change)[$\\w]+|(?:change|switch) (?:it|that) to
    (?<!even |let me know )if(?! possible| you (?:can|could|would|need))|unless|as long as|so long as|provided that|providing|assuming|on condition
    only (?:after|when|once|the|for|one)|before (?:you|we|that|i)`),
)

/** "Yes, once it arrives." Elsewhere in a clause these words are harmless, as in "the pending order". */
const DEFERS = pattern(
  `(?:${CLAUSE_START}|(?:${YES}|${MILD_YES}|${GO_AHEAD}|\\bit) )${anyWords(`pending|awaiting|subject to|contingent|conditional|depending
    once(?! again| more)|after(?! all)|when(?! you can)|until|upon|as soon as(?! possible| you can)`)}`,
)

/** A question needs no question mark. */
const OPENS_QUESTION = pattern(
  `${CLAUSE_START}${anyWords(`(?:what|how|why|when|where|which|who)(?:'s| is| are| was| will| would| do| does| did| much| many| long| about)
    (?:is|are|does|did|can|could|will|would|should) (?:it|that|this|there|i|we|you)|tell me|i wonder|i(?:'m| am| was) wondering`)}`,
)
/** "Can you book that?" asks for the act, and "Can you check that?" for an answer. */
const ASKS_FOR_ACT = pattern(
  String.raw`\b(?:can|could|would|will) you (?:please |kindly )?(?:go ahead|proceed|do (?:it|that|so)|(?:help|assist)(?: me)? with (?:that|this)|connect|transfer|(?:book|cancel|process|send|refund|make|update|change) (?:it|that|them|this))\b`,
)

function asksSomething(sentence: string): boolean {
  const isQuestion = endsInQuestionMark(sentence) || OPENS_QUESTION.test(sentence)
  return isQuestion && !ASKS_FOR_ACT.test(sentence)
}

function agrees(sentence: string): boolean {
  if (AGREES.test(sentence)) return true
  return OPENS_WITH_YES.test(sentence) && !GIVES_A_FACT.test(sentence)
}

/** "OK, thanks!" */
function isOnlyMildYes(text: string): boolean {
  return HAS_MILD_YES.test(text) && !/[\p{L}\p{N}]/u.test(text.replace(COURTESIES, ''))
}

interface Reading {
  takesBack: boolean
  agrees: boolean
  /** The verbs of orders that agree, if they are what was proposed. */
  orders: string[]
  /** The verbs of orders that refuse, unless they are what was proposed. */
  callsOff: string[]
}

const readingOf = rememberLast((text): Reading => {
  const sentences = sentencesOf(text).map((sentence) => sentence.replace(NO_OBSTACLE, ''))
  const whole = sentences.join(' ')
  const takesBack = (sentence: string): boolean =>
    [REFUSES, CHANGES, DEFERS].some((words) => words.test(sentence)) || asksSomething(sentence)
  const verbsOf = (order: RegExp): string[] =>
    [...sentences, whole].flatMap((each) => order.exec(each)?.[1] ?? [])
  return {
    takesBack: sentences.some(takesBack),
    agrees: sentences.some(agrees) || isOnlyMildYes(whole),
    orders: verbsOf(MILD_YES_AND_ORDER),
    callsOff: verbsOf(CALLS_OFF),
  }
})

export const wantsConsent = (confirmed: Confirmed): boolean =>
  typeof confirmed === 'boolean' ? confirmed : confirmed.is

/**
 * Whether the message agrees to the agent's words before it. Where those are not known, it is read alone.
 * A pattern's `confirmed` may bring more words for yes and for no.
 */
export function isConsent(text = '', confirmed: Confirmed = true, proposal?: string): boolean {
  const { takesBack, agrees, orders, callsOff } = readingOf(text)
  const { yes = [], no = [] } = typeof confirmed === 'boolean' ? {} : confirmed
  const wasProposed = (verb: string): boolean => !proposal || mentionsVerb(proposal, verb)
  if (takesBack || hasPhrase(text, no) || !callsOff.every(wasProposed)) return false
  const saysYes = agrees || orders.some(wasProposed) || hasPhrase(text, yes)
  return saysYes && !(proposal && replacesValue(text, proposal))
}
