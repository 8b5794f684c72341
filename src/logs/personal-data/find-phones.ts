import { memoize } from 'es-toolkit'
import { type CountryCode, parsePhoneNumberFromString as parse } from 'libphonenumber-js/max'
import { cuedBy, isCalledId, PHONE } from './cues.js'
import type { Span } from './spans.js'
import { DIGIT_GROUPS, digitsOf, spanAt, textBefore } from './spans.js'

// Finds phone numbers. libphonenumber knows each country's numbers, and the words nearby tell one from an id.

/** A log does not say where it was written, so a national number is tried as one of each of these. */
const COUNTRIES =
  'US GB DE FR ES IT NL BE CH AT PT PL SE NO DK FI IE CZ GR RO UA RU TR IL SA AE EG IR NG KE ZA IN PK BD CN HK TW JP KR VN TH ID MY PH SG AU NZ BR MX AR CO CL'.split(
    ' ',
  ) as CountryCode[]

const DATE = /^(?:(?:19|20)\d\d([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:19|20)\d\d)(?!\d)/
const OTHER_NUMBER =
  /^(?:\d{1,3}(?:\.\d{1,3}){3}|[+-]?\d+\.\d{1,2}|[+-]?\d{1,3}\.\d+|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d|\d{5}-\d{4}|1[5-9]\d{8}(?:\d{3})?(?:\.\d+)?)$/
const MONEY_BEFORE = /(?:[$€£¥₹₽₩]|\b(?:USD|EUR|GBP|Rp|Rs\.?)) ?$/
const UNIT_AFTER = /^ ?(?:[$€£¥₹₽₩%円元원đ]|руб|(?:USD|EUR|GBP|euros?|dollars|kr|zł|bytes|ms)\b)/i
const CUE_AFTER = new RegExp(`^[^\\d.,;\\n]{0,16}(?:${PHONE})`, 'iu')
const isCalledPhone = cuedBy(PHONE)

const groupsOf = (number: string): string => (number.match(/\d+/g) ?? []).join(' ')

/** Whether some country has this number, and writes it with the same leading zero or the same groups. */
const isNationalForm = memoize((groups: string): boolean =>
  COUNTRIES.some((country) => {
    const number = parse(groups, country)
    if (!number?.isValid()) return false
    const usual = groupsOf(number.formatNational())
    if (!groups.startsWith('0')) return usual === groups || usual === `0${groups}`
    return digitsOf(usual) === digitsOf(groups)
  }),
)

/** Only the first digits decide, so the rest are made alike, and few forms need looking up. */
function isNational(number: string): boolean {
  const groups = groupsOf(number)
  if (/^(?:1 )?[2-9]\d\d \d{3} \d{4}$|^1[3-9]\d{9}$|^[78] \d{3} \d{3} \d\d \d\d$/.test(groups))
    return true
  const isBare = !groups.includes(' ')
  if (digitsOf(groups).length < (isBare ? 10 : 8) || (isBare && !/^0[1-9]/.test(groups)))
    return false
  return isNationalForm(groups.slice(0, 3) + groups.slice(3).replace(/\d/g, '5'))
}

function isPhone(number: string, start: number, text: string): boolean {
  const { length } = digitsOf(number)
  if (length < 7 || length > 17 || DATE.test(number)) return false
  const before = textBefore(text, start, 8)
  const after = text.slice(start + number.length, start + number.length + 40)
  if (MONEY_BEFORE.test(before) || UNIT_AFTER.test(after)) return false
  if (/^\(?\+/.test(number)) return length >= 8 && length <= 15 && !/^\+\d+\.\d{1,6}$/.test(number)
  if (/[A-Za-z\d]-$|#$/.test(before) || /^-[A-Za-z\d]/.test(after)) return false
  const isOther = OTHER_NUMBER.test(number)
  if (isCalledPhone(text, start)) return length <= 15 && (!isOther || /^\d{5}-/.test(number))
  if (isOther || isCalledId(text, start)) return false
  if (number.startsWith('00')) return parse(`+${number.slice(2)}`)?.isValid() ?? false
  if (length > 13) return false
  return (length > 8 && CUE_AFTER.test(after)) || isNational(number)
}

/** Other numbers may stand beside a phone number with only a space between, so shorter readings are tried too. */
function phonesIn(run: string, start: number, text: string): Span[] {
  if (digitsOf(run).length < 7) return []
  if (isPhone(run, start, text)) return [spanAt('phone', start, run)]
  if (digitsOf(run).length < 12 && !DATE.test(run)) return []
  const gaps = [...run.matchAll(/ \/ | |\//g)]
  for (const { 0: gap, index } of gaps.reverse()) {
    const [first, rest] = [run.slice(0, index), run.slice(index + gap.length)]
    const isWhole = /^[+(]|[-.]/.test(first) || gap !== ' ' || /^\d{10}/.test(first)
    if (!isWhole) continue
    const isFirstPhone = isPhone(first, start, text)
    if (!isFirstPhone && !DATE.test(first)) continue
    const others = phonesIn(rest, start + index + gap.length, text)
    if (isFirstPhone) return [spanAt('phone', start, first), ...others]
    if (others.length > 0) return others
  }
  return []
}

export function findPhones(text: string): Span[] {
  return [...text.matchAll(DIGIT_GROUPS)].flatMap(({ 0: run, index }) => {
    const opensAside = run.startsWith('(') && !run.includes(')')
    return opensAside ? phonesIn(run.slice(1), index + 1, text) : phonesIn(run, index, text)
  })
}
