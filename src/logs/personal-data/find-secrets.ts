import { CODE, cuedBy, isCalledId, KEY, LOGIN, PASSWORD } from './cues.js'
import { isPlaceholder, looksLikeToken } from './fields.js'
import type { Span } from './spans.js'
import { spanAt, spansOf, textBefore } from './spans.js'

// Finds keys, tokens and passwords in free text: by their shape, or by the words around them.

/** The starts that issuers give their tokens. A stand-in keeps them. */
export const TOKEN_PREFIX = [
  '[sr]k[-_](?:(?:live|test|proj|ant|or|svcacct)[-_])?|whsec_|gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt)-|gl(?:sa|c)_',
  'xox[a-z]-|xapp-|AKIA|ASIA|AIza|ya29\\.|GOCSPX-|eyJ|npm_|pypi-|hf_|gsk_|xai-|pplx-|r8_|SG\\.|shp(?:at|ss|ca|pa)_',
  'do[por]_v1_|dckr_pat_|lin_api_|ntn_|secret_|figd_|hv[sbr]\\.|dapi|sq0[a-z]{3}-|ATATT|PMAK-|NRAK-|sntry[su]_|sbp_',
  'xkeysib-|key-|pat-|ops_|vc[pikar]_|lsv2_|tvly-|EAA|AGE-SECRET-KEY-|SK(?=[\\da-f]{32})',
].join('|')
const PREFIXED_TOKEN = new RegExp(
  `(?:(?<![A-Za-z\\d])|(?<=%[\\dA-F]{2}))(?:${TOKEN_PREFIX})[\\w.+/-]{10,4000}[\\w-]={0,2}`,
  'g',
)
const hasRandomPart = (token: string): boolean =>
  looksLikeToken(token) || /[a-z\d]{16}/i.test(token) || /^[sr]k.*\d{4}/.test(token)

const SHAPES = [
  // A key may be cut off, so it ends with the last line that could be part of it.
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:(?!-----)[^]){0,20000}-----END [A-Z\d ]{1,50}-----|(?:\s{0,20}[\w+/=]{16,4000}){0,400})/g,
  /\b[a-z][a-z\d+]{1,20}:\/\/[^\s:/@"']{0,200}:(?!\d{1,5}[/?])([^\s"']{1,200})@(?=[\w[])/dgi,
  /\b(?:[Bb]earer|BEARER) ((?=[a-z]{0,40}[A-Z\d_.-][\w.~+/=-])[\w.~+/=-]{7,4000}[\w=])/dg,
  /\bauthorization\\?["']?\s?[:=]\s?\\?["']?[a-z-]{3,12} ([\w.~+/=:-]{6,4000})/dgi,
  /\bBasic ((?=[A-Za-z]{0,40}[\d=]|(?:[a-z]{0,9}[A-Z]){4})[A-Za-z\d+/]{8,400}={0,2})/dg,
  /hooks\.slack\.com\/\w{1,20}\/([\w/]{16,200})|\/api\/webhooks\/\d{1,30}\/([\w-]{16,200})/dg,
  /hooks?\b[\w./-]{0,100}?\/((?=[a-z-]{0,60}\d)[a-z\d-]{20,200})(?![\w-])/dgi,
  /\becho (?:-n )?["']?([^\s"'$]{3,200})["']? \|[^\n]{0,200}?(?:--password-stdin|--with-token|sudo -S)/dg,
  /^[\w.*-]{1,100}:(?:\d{2,5}|\*):[\w*-]{1,64}:[\w*.@-]{1,64}:(\S{3,200})$/dgm,
  /\b(?:log_?in|sign_?in|auth(?:enticate)?|\w{0,20}BasicAuth)\(\s?["'][^"'\n]{1,100}["'],\s?["']([^"'\n]{3,200})["']/dgi,
  /(?<!\d)\d{8,10}:[\w-]{30,50}/g,
  /\s(?:-u|--user) ["']?[^\s:]{1,100}:([^\s"']{1,200})/dg,
  /\b(?:mysql\w{0,5}\b[^\n]{0,100}? -p|(?:sshpass|login\b[^\n]{0,100}?) -p ?|redis-cli\b[^\n]{0,100}? -a )["']?([^\s"']{3,200})/dg,
  /\bidentified by ["']([^"'\n]{1,200})/dgi,
  /\$(?:2[aby]|argon2id?|[156])\$[\w$./+=,]{20,200}/g,
  /\b(?:seed|recovery|mnemonic)(?: phrase| words)?(?: is| are)?:? "?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b/dg,
]

const LONG_WORD = /(?<![\w+/-])[\w+/-]{12,4000}(?:\.[\w-]{6,4000}){0,3}={0,2}(?![\w+/-])/g
const isCalledKey = cuedBy(KEY)

/** Any token that is called a key, and one that is long and random with nothing to say that it is an id. */
function isUnknownToken(word: string, start: number, text: string): boolean {
  if (!looksLikeToken(word) || /^\d{4}-\d\d-\d\d/.test(word)) return false
  const before = textBefore(text, start, 24)
  if (/[.,:]$/.test(before) && word.includes('/')) return false
  if (/(?:idempotency|public|primary|cache|page)\W?(?:key|token)\W{1,4}$/i.test(before))
    return false
  if (isCalledKey(text, start)) return !/^[A-Z]{2,5}-[A-Z\d-]{1,12}$/.test(word)
  const isMixed = /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word)
  const isObjectId = /^(?:[a-z]{2,10}[_-]|0x)/.test(word)
  return word.length >= 32 && isMixed && !isObjectId && !isCalledId(text, start)
}

const PASSWORD_CUE = new RegExp(`(${CODE})|(${PASSWORD})|${LOGIN}`, 'giu')
const QUOTED = /(?<![A-Za-z\d])["'`“„‘«「『] ?([^"'`“”‘’«»」』\n]{3,100}?) ?["'`”“’»」』]/dgu
/** Ends at a space, or where a script without spaces takes over. */
const WORD = /[!-~\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}€£§]{3,200}/gu
const END_OF_SENTENCE = /[.?!](?= \p{Lu}\p{Ll}* )|[。\n]/u
/** How far from its cue a password may be. */
const REACH = 70

const IS =
  "is|was|['’]s|to|ist|lautet|war|est|c['’]est|es|era|é|è|är|er|on|je|jest|adalah|là|είναι|это|هي|هو|היא|是|为|為|は|는|은|คือ"
const AFTER_IS = new RegExp(
  `^\\p{L}{0,3}?(?: (?:for|on|to|of)(?: \\S{1,30}){1,3}?)? ?(?:(?:${IS})(?: now| still| just)? ?:?|[:=—-]) ?`,
  'iu',
)
const PLAIN_PASSWORD =
  /^(?:\p{LC}{4,40}|\p{Ll}{2,12}(?: \p{Ll}{2,12}){3,6})(?=$|[.,;!)\n]| (?:and|but|if|und|et|y|e) |です|입니다)/u
/** What is said of a password, and is none. */
const REMARK =
  /^(?:not|no|too|the|a|an|my|your|in|on|at|being|still|very|so|what|that|this|be|nicht|zu|pas|trop|muy|não|non|не)\b|^\S*(?:ed|ing|ly|ble)\b|^(?:in)?(?:correct|corret|v[aá]lid)|^(?:weak|strong|secure|safe|short|long|fine|right|empty|blank|lost|gone|here|there|below|above|same|different|continue|login|log|sign|reset|change|access|get|me|you|anyone|falsch|abgelaufen|ungültig|korrekt|expir|errad|errat|sbagliat|scadut|faux|oubli|onjuist|невер|неправ)/iu

function withoutPunctuation(word: string): { offset: number; value: string } {
  const [lead = ''] = /^(?:\*\*|[("'`:=,[])*/.exec(word) ?? []
  const value = word.slice(lead.length).replace(/(?:\*\*|[.,;:?)"'`\]]){1,4}$/, '')
  return { offset: lead.length, value }
}

const NOT_A_PASSWORD =
  /^[\w.+-]+@[\w-]+\.[a-z.]+$|^\w+:\/\/|^www\.|^\d{4}-\d\d-\d\d|^\d\d?[:/.]\d\d|^\d{1,3}(?:-?\p{Ll}+|\+)$|^[A-Z]{1,5}-\d+$|^(?:19|20)\d\d$|^[#$€£][\d.,]+$|^(?:2fa|i(?:os|phone|pad|cloud)|macos|wifi|paypal|github|linkedin|whatsapp)$/iu

/** It has digits, a sign or a capital where a word would have none. */
function looksLikePassword(word: string): boolean {
  if (word.length < 4 || NOT_A_PASSWORD.test(word) || isPlaceholder(word)) return false
  return /\d|\p{Ll}\p{Lu}|\p{L}[!@#$%^&*+~_]+\p{L}|\p{L}[@#$%^&+~]|^\p{L}+(?:[-.]\p{L}{3,}){2,}$/u.test(
    word,
  )
}

/** The passwords in what follows a cue: each quoted or odd word, or else the plain one that "is" points to. */
function passwordsIn(after: string): Span[] {
  const lead = AFTER_IS.exec(after)?.[0].length ?? 0
  const isSaid = (at: number): boolean =>
    at < REACH && !END_OF_SENTENCE.test(after.slice(lead + 1, at + 1))
  const quoted = spansOf('secret', after, QUOTED, (value, at) => {
    const isMeant = at <= lead + 3 || !/\s/.test(value)
    return isSaid(at) && isMeant && !isPlaceholder(value) && !/^\s*[:,.]|^\w+:\/\//.test(value)
  })
  const odd = [...after.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    const { offset, value } = withoutPunctuation(word)
    const at = index + offset
    const endsTheCue = at === 0 && lead === 0 && /^[\p{L}_/&-]/u.test(value)
    const endsANumber = /^\d+$/.test(value) && /\d $/.test(textBefore(after, at, 2))
    // A tool's name or a brand has no digits either, so such a word must be the one that "is" points to.
    const isOtherName = /^[\p{L}_-]+$/u.test(value) && !(lead > 0 && index <= lead)
    if (isOtherName) return []
    return !endsTheCue &&
      !endsANumber &&
      isSaid(at) &&
      looksLikePassword(value) &&
      !isCalledId(after, at)
      ? spanAt('secret', at, value)
      : []
  })
  const [plain] = PLAIN_PASSWORD.exec(after.slice(lead)) ?? []
  const isPlain = lead > 0 && plain && !REMARK.test(plain) && !isPlaceholder(plain)
  return [...quoted, ...odd, ...(isPlain ? [spanAt('secret', lead, plain)] : [])]
}

const DIGIT_CODE =
  /^[^\d\n.。,;]{0,32}?(?<![\w$€£#-])((?:[A-Z]{1,5}-?)?\d{3,10}(?:[ -]\d{3,5}){0,3}|(?=[a-z-]{0,9}\d)[a-z\d]{4,6}(?:-[a-z\d]{4,6}){1,4})(?![\w/%]|[.,:-]\d)/dgi
/** As in "login: ann / hunter2". */
const USER_AND_PASSWORD =
  /^[^\n/]{0,30}?\s[\w.@+-]{2,60}(?: \/ |[/:])([^\s/,;]{4,100}(?<![.)"']))/dg

function afterCues(text: string): Span[] {
  return [...text.matchAll(PASSWORD_CUE)].flatMap(({ 0: cue, 1: code, 2: password, index }) => {
    const from = index + cue.length
    const after = text.slice(from, from + REACH + 200)
    // A label in code or JSON has its own value, and what comes next is another field's.
    if (/^\w*\\*["']\s?:|^\w*=/.test(after)) return []
    // The rest of a flag such as --password-stdin is no password.
    if (text[index - 1] === '-' && /^-[a-z]/.test(after)) return []
    const isVerb = /^pass$/i.test(cue) && !/^(?: is|:| \S*\d)/.test(after)
    const spans = [
      ...(password && !isVerb ? passwordsIn(after) : []),
      ...(code ? spansOf('secret', after, DIGIT_CODE, (_, at) => !isCalledId(after, at)) : []),
      ...(code ? [] : spansOf('secret', after, USER_AND_PASSWORD, looksLikePassword)),
    ]
    return spans.map(({ kind, start, end }) => ({ kind, start: from + start, end: from + end }))
  })
}

/** As in "hunter2 is my password". */
const BEFORE_CUE = new RegExp(
  `(?<!\\S)["']?([^\\s"']{4,100})["']? (?:is|as|ist|als|es|como|est|comme|é|è) (?:\\p{L}{2,8} ){1,3}(?:${PASSWORD}|${CODE})`,
  'dgiu',
)

export function findSecrets(text: string): Span[] {
  return [
    ...SHAPES.flatMap((shape) => spansOf('secret', text, shape, (value) => !isPlaceholder(value))),
    ...spansOf('secret', text, PREFIXED_TOKEN, hasRandomPart),
  ]
}

/** These are guesses, so anything that is known by its shape or its label comes first. */
export function findSecretsByContext(text: string): Span[] {
  return [
    ...afterCues(text),
    ...spansOf('secret', text, BEFORE_CUE, looksLikePassword),
    ...spansOf('secret', text, LONG_WORD, (word, start) => isUnknownToken(word, start, text)),
  ]
}
