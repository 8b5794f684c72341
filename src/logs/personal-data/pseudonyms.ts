import { escapeRegExp, mapKeys, mapValues, sortBy, sum } from 'es-toolkit'
import { inSource, isSecretField } from '../../agents/index.js'
import type { LedgerEvent } from '../../core/index.js'
import { isRecord, quoteLongNumbers, tryParseJson } from '../../core/index.js'

// Replaces personal data in one conversation, the same way throughout. A stand-in comes from a counter, so that it says nothing of the original.

export const NOT_RECOGNISED =
  'Mail addresses, phone, card, bank and social security numbers and keys were replaced. So were names, addresses and birth dates that a JSON field, or words such as "my name is", marked as such. Any other name or address in free text, and all other ids and personal facts, are as they were.'

type Kind = 'name' | 'street' | 'mail' | 'digits' | 'date' | 'key'

const NAMES =
  'Alder Birch Cedar Dunlin Egret Finch Gorse Heron Ibis Juniper Kestrel Linnet Marten Nettle Osier Plover'.split(
    ' ',
  )
const NAME = String.raw`\p{Lu}[\p{L}'’-]+`

const IN_TEXT: [Kind, RegExp][] = [
  ['mail', /(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g],
  [
    'key',
    /\b(?:[sprw]k[-_]|gh[pousr]_|github_pat_|xox\w-|AKIA|AIza|eyJ)[\w.-]{14,}\w|(?<=\b[Bb]earer )[\w.~+/=-]{16,}/g,
  ],
  ['digits', /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b|\b\d{3}-\d\d-\d{4}\b/g],
  [
    'digits',
    /\+\d[\d ().-]{7,18}\d|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b|\b0\d{2,4} \d{3,4} ?\d{3,4}\b/g,
  ],
  [
    'street',
    new RegExp(
      String.raw`\b\d{1,5}[a-z]? (?:${NAME} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Way|Boulevard|Blvd|Court|Place|Square|Close|Terrace)\b`,
      'gu',
    ),
  ],
  [
    'name',
    new RegExp(
      String.raw`(?<=\b(?:[Mm]y name is|I am|I['’]m|[Tt]his is) )${NAME}(?: ${NAME}){1,2}|(?<=\b(?:[Mm]y name is|Dear|Mrs?\.?|Ms\.?|Dr\.?) )${NAME}`,
      'gu',
    ),
  ],
]
const CARD = /\b\d(?:[ -]?\d){12,18}\b/g

const BY_FIELD: [Kind, RegExp][] = [
  [
    'name',
    /^((first|last|full|given|family|middle|sur|display|customer|client|passenger|patient|contact|holder)name|payee)$/,
  ],
  ['street', /(?<!mail|ip|mac)address(line)?\d?$|^(street|line\d)$/],
  [
    'digits',
    /(phone|mobile|fax|card|account|passport)(number|no)$|^(phone|mobile|tel|iban|ssn|zip(code)?|post(al)?code|lastfour|last4|cvv)$/,
  ],
  ['date', /^(dob|birthday|birthdate|dateofbirth)$/],
]

const passesLuhn = (digits: string): boolean =>
  sum(
    Array.from(digits, Number)
      .reverse()
      .map((digit, at) => (at % 2 ? 2 * digit - 9 * Number(digit > 4) : digit)),
  ) %
    10 ===
  0

const parsed = (text: string): unknown =>
  /^\s*[[{]/.test(text) ? tryParseJson(quoteLongNumbers(text)) : undefined

function* findIn(value: unknown, field = '', isPerson = false): Generator<[Kind, string]> {
  if (Array.isArray(value)) for (const item of value) yield* findIn(item, field, isPerson)
  else if (isRecord(value)) {
    const hasContact = Object.keys(value).some((key) => /mail|phone|address|birth|dob/i.test(key))
    for (const [key, item] of Object.entries(value))
      yield* [...findIn(key), ...findIn(item, key, hasContact)]
  } else if (typeof value === 'string' || typeof value === 'number') {
    const [text, plain] = [String(value), field.replace(/[^a-z\d]/gi, '').toLowerCase()]
    if (parsed(text)) return yield* findIn(parsed(text))
    const kind =
      plain === 'name' && isPerson ? 'name' : BY_FIELD.find(([, names]) => names.test(plain))?.[0]
    for (const [each, pattern] of IN_TEXT)
      for (const found of text.match(pattern) ?? []) yield [each, found]
    for (const found of text.match(CARD) ?? [])
      if (passesLuhn(found.replace(/\D/g, ''))) yield ['digits', found]
    for (const secret of inSource(text)) yield ['key', secret.value]
    if (kind && text.length < 120) yield [kind, text]
    else if (plain !== 'key' && text.length > 5 && isSecretField(field))
      yield [/^\d+$/.test(text) ? 'digits' : 'key', text]
  }
}

/** What stands for each value that is found, by that value in small letters. */
function standInsFor(found: Iterable<[Kind, string]>, kept: string): Map<string, string> {
  const numbers = new Map<string, number>()
  const numberOf = (key: string): number =>
    numbers.set(key, numbers.get(key) ?? numbers.size + 1).get(key) as number
  const isKept = (text: string): boolean =>
    new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(text)}(?![\\p{L}\\d])`, 'iu').test(kept)
  const makers: Record<Kind, (text: string, number: number) => string> = {
    name: (_, number) =>
      NAMES[number % NAMES.length] + 'x'.repeat(Math.floor(number / NAMES.length)),
    street: (_, number) => `${number} Example Street`,
    date: (text, number) =>
      text.replace(/\d+/g, (part) => (part.length === 4 ? String(1950 + (number % 50)) : '01')),
    key: (_, number) => `made-up-key-${number}`,
    mail(text, number) {
      const domain = text.toLowerCase().replace(/.*@/, '')
      const isKnown = domain
        .split('.')
        .some((_, at, parts) => at < parts.length - 1 && isKept(parts.slice(at).join('.')))
      return `person${number}@${isKnown ? domain : `site${numberOf(domain)}.example`}`
    },
    // The last ten digits tell one number, however it is written.
    digits(text) {
      const own = text.replace(/\D/g, '')
      const made = Array.from(
        String(numberOf(own.slice(-10)))
          .padStart(own.length, '5')
          .slice(-own.length),
      )
      return text.replace(/\d/g, () => made.shift() as string)
    },
  }
  const standIns = new Map<string, string>()
  for (const [kind, whole] of found)
    for (const text of kind === 'name'
      ? (whole.match(/\p{L}[\p{L}'’-]+/gu) ?? [])
      : [whole.trim()]) {
      const key = text.toLowerCase()
      if (!standIns.has(key) && text.length > (kind === 'name' ? 1 : 3) && !isKept(text))
        standIns.set(key, makers[kind](text, numberOf(key)))
    }
  return standIns
}

/** The ledger with stand-ins. A value that `kept` holds stays, since a rule or a scenario names it already. */
export function pseudonymise(ledger: LedgerEvent[], kept: string): LedgerEvent[] {
  const fieldsOf = (event: LedgerEvent): string[] =>
    ['text', 'args', 'result'].filter((key) => key in event)
  const standIns = standInsFor(
    findIn(ledger.flatMap((event) => fieldsOf(event).map((key) => Object(event)[key]))),
    kept,
  )
  if (standIns.size === 0) return ledger
  const any = sortBy(
    [...standIns.keys()].map((text) => ({ text })),
    [({ text }) => -text.length],
  )
    .map(({ text }) => escapeRegExp(text))
    .join('|')
  const run = new RegExp(`(?<![\\p{L}\\d])(?:${any})(?: (?:${any}))*(?![\\p{L}\\d])`, 'giu')
  const inText = (text: string): string =>
    text.replace(run, (found, at: number) => {
      // A name such as Will is also a word. In small letters it is a name only beside another, or in an id.
      if (
        /^\p{Ll}+$/u.test(found) &&
        found !== text &&
        !/[_\d]/.test(`${text[at - 1]}${text[at + found.length]}`)
      )
        return found
      return found.replace(new RegExp(any, 'giu'), (each) => {
        const standIn = standIns.get(each.toLowerCase()) ?? each
        return /^\p{Ll}+$/u.test(each) ? standIn.toLowerCase() : standIn
      })
    })
  function replace(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(replace)
    if (isRecord(value))
      return mapValues(
        mapKeys(value, (_, key) => (/[\d@ ]/.test(key) ? inText(key) : key)),
        replace,
      )
    if (typeof value === 'number') return Number(standIns.get(String(value)) ?? value)
    if (typeof value !== 'string') return value
    const json = parsed(value)
    if (!json) return inText(value)
    const changed = JSON.stringify(replace(json))
    return changed === JSON.stringify(json) ? value : changed
  }
  return ledger.map((event) => ({
    ...event,
    ...Object.fromEntries(fieldsOf(event).map((key) => [key, replace(Object(event)[key])])),
  }))
}
