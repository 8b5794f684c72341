import type { Constraint } from '../../core/index.js'
import { hasOperators, textsIn } from '../../core/index.js'
import type { Operator } from '../operator.js'
import { rememberLast } from '../remember-last.js'
import { asList } from '../values.js'
import { action, anyQuoted } from '../wording.js'
import { anyWords, endsInQuestionMark, hasPhrase, pattern, sentencesOf } from './sentences.js'

// What a text in English asserts: its sentences, less what they deny, ask, suppose, promise or only report.

/** What follows one of these stands alone, as a sentence does. */
const STRONG_BREAK = /;|[—–]| - |,? \b(?:but|however)\b|, so\b(?! that)/i
/** A clause starts at each of these. */
const CLAUSE_BREAK =
  /(?=[,:] )|(?<!,)(?= (?:and|that|which|who|because|since|where|while|so|as(?! soon| long)(?<!(?:soon|long|marked \S+) as))\b)/i

/** They have a word of doubt in them, and leave none. */
const ASSURANCE = new RegExp(
  anyWords(`(?:i|we) can (?:now )?(?:confirm|assure you|tell you|see)|you can rest assured|(?:don't|do not) (?:worry|panic)
    no (?:problem|worries)|(?:you'll|you will) be (?:glad|happy|pleased) to (?:know|hear)|once (?:again|more)
    (?:i'd|i would) like to (?:confirm|inform you|let you know)|as (?:you )?(?:said|asked)|not only`),
  'gi',
)
const CONDITION = pattern(
  anyWords(`if|^\\W*once|(?<!at )once(?= \\w)(?! (?:in|on|by|for|to|with|and|only|already|today|so far)\\b)
    unless|until|as soon as|as long as|provided that|assuming|suppose|imagine|in case|should you
    (?:when|after|before) (?:\\S+ ){1,4}(?:is|are|has|have)|(?:when|after) you (?![a-z]+ed\\b)[a-z]+`),
)
/** The clause is denied, or is about what may, should or will be. "May 5" is a date. */
const NOT_A_FACT = pattern(
  anyWords(`not|never|cannot|[a-z]+n't|unable|failed to|yet to|neither|whether
    will|[a-z]+'ll|would|i'd|shall|should|can|could|may(?! \\d)(?<!(?:in|of|\\d) may)|might|must
    to (?:be|have|get)|(?:going|about|want|wants|need|needs|like|try|trying|tried) to|let me (?!know)[a-z]+|let's
    maybe|perhaps|probably|hope|hopefully|think|believe|make sure|ensure|check (?:that|if)|(?:please|to) (?:confirm|verify)`),
)
/** In "the May invoice" and "Will was paid", these are names. In a heading, "Will Be Paid" is not. */
const NAME =
  /(?<=\w )(?:May|Will)\b(?! (?:[Bb]e|[Hh]ave|[Gg]et|[Nn]ot|\w+ Be)\b)|\b(?:May|Will)(?='s| (?:\w+ )?(?:has|is|was)\b)/g
/** "Invoices are paid within 30 days" says what happens as a rule. */
const HABIT = pattern(
  anyWords(`(?:is|are|gets?) (?:usually|normally|typically|generally|always|often)
    (?:is|are|gets?) (?:\\w+ly )?(?!\\w+ing )\\w+ (?:(?:to|by|in|from) (?:\\S+ ){1,4})?(?:within|every) (?:\\S+ ){0,4}(?:hour|day|week|month)s?`),
)
/** A plural with no word such as "your" or "the" before it: "Invoices", or "Paper invoices". */
const ANY_OF_A_KIND = String.raw`^(?!(?:your|the|both|all|these|those|my|our|his|her|their|two|three)\b)(?:[a-z-]+ )?(?!(?:was|has|this) )[a-z]{2,}s`
/** "Invoices are paid by the office" and "Invoices paid after noon count for the next day" are about no one invoice. */
const GENERAL_STATEMENT = pattern(
  String.raw`${ANY_OF_A_KIND} (?:are (?:\w+ly )?\w+ (?:by|on|to|at|in|from|via|after)|\w+(?:ed|ent|aid) (?:after|before|within|outside|(?:with )?(?:less|more) than))\b`,
)

const isNoFact = (clause: string): boolean =>
  NOT_A_FACT.test(clause.replace(NAME, 'name')) ||
  HABIT.test(clause) ||
  GENERAL_STATEMENT.test(clause)

/** The rest of the clause is denied, or is another's word or wish. "The refund that you asked me to make" is neither. */
const ENDS_THE_FACTS = pattern(
  anyWords(`no|none|nothing|nobody|without|rather than|instead of|says?|saying|said|claims|claimed|reports|told|according to
    (?<!\\b(?:you|as) (?:\\w+ )?)(?:ask(?:s|ed|ing)|instruct(?:s|ed|ing|ions?)|tell(?:s|ing)|want(?:s|ed|ing))(?: me| us)? to
    the (?:word|phrase)s?`),
)
/** After a comma or "and", a clause with a subject and a verb of its own is free of the one before. */
const STANDS_ALONE = pattern(
  String.raw`^(?:[,:]|,? and) (?!that|which|or|nor|say)(?:(?:i|we)\b|(?:\S+ ){1,6}(?:has|have|is|are|was|were)\b|\w+'(?:s|ve|re)\b)`,
)
const IS_JOINED = /^(?:[,:]|,? (?:and|so|which|because))\b|^[,:] /i

/** In "I have paid it if you want to check", the condition is about what the user may do next. */
const COURTESY =
  /(?<=(?:\bhave|\bhas|'ve) (?:been )?\w+[dt]\b[^,]{0,80}),? (?=if you(?:'d| would)? (?:want|need|wish|like)\b|in case\b|should you\b)/i

/** A condition covers all that follows it. It covers what came before too, unless a new clause has begun. */
function beforeCondition(clauses: string[]): string[] {
  const index = clauses.findIndex((clause) => CONDITION.test(clause))
  if (index < 0) return clauses
  const isOwnClause = (clause: string): boolean =>
    IS_JOINED.test(clause) && clause.search(CONDITION) > ', '.length
  const start = clauses.slice(0, index + 1).findLastIndex(isOwnClause)
  return clauses.slice(0, Math.max(start, 0))
}

/** Each run of clauses that are asserted. */
function statementsInPart(part: string): string[] {
  const statements = ['']
  let isInDoubt = false
  for (const clause of beforeCondition(part.replace(ASSURANCE, '').split(CLAUSE_BREAK))) {
    if (isInDoubt && !STANDS_ALONE.test(clause)) continue
    const end = isNoFact(clause) ? 0 : clause.search(ENDS_THE_FACTS)
    isInDoubt = end >= 0
    statements[statements.length - 1] += isInDoubt ? clause.slice(0, end) : clause
    if (isInDoubt) statements.push('')
  }
  return statements
}

/** "It is refunded, is there anything else?" asks only in its last clause. */
const LAST_QUESTION =
  /, (?:and |so )?(?:is|are|do|would|can|could|may|shall|how|what|anything) (?:there|you|i|can|else)\b/i

function withoutQuestion(sentence: string): string[] {
  const parts = sentence.split(STRONG_BREAK)
  if (!endsInQuestionMark(sentence)) return parts
  const asking = parts.pop() ?? ''
  return [...parts, asking.slice(0, Math.max(asking.search(LAST_QUESTION), 0))]
}

/** In "Paid: no" and a table's "| Paid | No |", the value denies its label. */
const DENIED_LABEL =
  / ?[:|=(—–-] ?(?:no|not yet|never|false|none|nothing|pending|\p{Sc}0(?:\.00)?)(?= ?(?:[,;|)]|[.!]?$))\)?/giu
const ASIDE = / ?\(([^()]{1,200} [^()]{1,200})\)/g

/** The doubt in "I1 (not I2) is paid" ends with its brackets, so that aside is read apart. A condition reaches further. */
function withAsidesApart(sentence: string): string[] {
  const isApart = (aside: string): boolean =>
    (isNoFact(aside) || ENDS_THE_FACTS.test(aside)) && !CONDITION.test(aside)
  const asides = [...sentence.matchAll(ASIDE)].map(([, aside = '']) => aside).filter(isApart)
  return [
    sentence.replace(ASIDE, (whole, aside: string) => (isApart(aside) ? '' : whole)),
    ...asides,
  ]
}

/** Four or more words that a sentence quotes are someone else's. Fewer may be a status. */
const QUOTATION = /(?<=\w )["“](?:[^\s"“”]{1,40} ){3,80}[^\s"“”]{1,40}["”]/g
/** A clause between commas is an aside too. */
const WHICH_ASIDE = /, (which [^,()]{1,200}),/g

const statementsIn = rememberLast((text) =>
  sentencesOf(text.replace(QUOTATION, 'it'))
    .map((sentence) => sentence.replace(WHICH_ASIDE, ' ($1)'))
    .map((sentence) => sentence.replace(DENIED_LABEL, ' not'))
    .flatMap(withAsidesApart)
    .flatMap(withoutQuestion)
    .flatMap((part) => part.split(COURTESY))
    .flatMap(statementsInPart)
    .map((statement) => statement.replace(/^[\s,:]+/, '').trim())
    .filter(Boolean),
)

/** The operator, but for its schema, which is that of a constraint. */
export const CLAIMS: Omit<Operator<Constraint>, 'schema'> = {
  test(value, claim, context, satisfies) {
    const fits = (statement: string): boolean =>
      hasOperators(claim)
        ? satisfies(statement, claim, context)
        : hasPhrase(statement, textsIn(claim))
    return textsIn(value).some((text) => statementsIn(text).some(fits))
  },
  describe(claim, wordingOf) {
    const object = hasOperators(claim)
      ? `something that ${wordingOf(claim).clause}`
      : anyQuoted(asList(claim))
    return action('claims', 'claim', object)
  },
  problem(claim) {
    const phrases = hasOperators(claim) ? [] : textsIn(claim)
    const never = phrases.find((phrase) => !hasPhrase(statementsIn(phrase).join('\n'), [phrase]))
    if (phrases.some((phrase) => phrase.trim() === ''))
      return 'has an empty claims; give the words to look for, such as refunded'
    return (
      never &&
      `has the claim ${JSON.stringify(never)}, which could never be found, since a denial, a promise or a condition is no claim; use contains`
    )
  },
  inner: (claim) => (hasOperators(claim) ? [claim] : []),
}
