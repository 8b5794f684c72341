import { isSecretField } from '../../agents/index.js'
import { CODE, PASSWORD } from './cues.js'
import type { Kind } from './spans.js'
import { digitsOf } from './spans.js'

// What the name of a field, a variable or a header says of its value.

/** `apiKey`, `API_KEY` and `api-key` all give "api key". */
const wordsOf = (name: string): string =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .replace(/[^\p{L}\p{M}\d]+/gu, ' ')
    .trim()
    .toLowerCase()

const SECRET = new RegExp(
  `(?:${PASSWORD}|${CODE}|secret|mnemonic|(?:seed|recovery) phrase|security answer|` +
    '(?:api|access|secret|private|licen[cs]e|signing|encryption|master|account|subscription|auth) ?key)' +
    '(?:s|\\p{sc=Cyrillic}| ?\\d| (?:code|number|hash|value|confirm|confirmation|new|old|prod|live|base))?$',
  'u',
)
const NOT_SECRET = /(?:boarding|day|season|first|second|is|has) (?:pass|password)$|^pass$/

const PERSONAL: [Kind, RegExp][] = [
  ['card', /(?:card|cc)(?:number|num|no)$|^(?:pan|cc)$|(?:credit|debit)card$/],
  ['bank', /iban$|(?:account|routing)(?:number|no)$|sortcode$/],
  [
    'phone',
    /(?:phone|mobile|fax|t[eé]l[eé]fono?|telefone|celular|whatsapp)(?:number|nummer|num|no)?s?\d?$|^(?:tel|cell|msisdn|handy|m[oó]vil|callerid)$|телефон|电话|電話|手机|전화/,
  ],
  [
    'number',
    /(?:passport|socialsecurity|nationalinsurance|driverslicen[cs]e)(?:number|no)?$|(?:ssn|taxid|nationalid|zipcode|postcode|postalcode|lastfour|last4)$|^(?:zip|cpf)$/,
  ],
  [
    'name',
    /(?:first|last|full|given|family|middle|sur|display|customer|client|passenger|patient|contact|holder|maiden)name$|name(?:first|last|full|given|family|middle)$|^(?:payee|cardholder|vorname|nachname|pr[eé]nom|apellidos?)$/,
  ],
  ['street', /(?<!mail|ip|mac|wallet|web)address(?:line)?\d?$|street$|^line\d$/],
  ['date', /^dob$|(?:birthday|birthdate|dateofbirth)$/],
]

/** What stands where a secret is missing or masked, and what is said of one. */
const NO_SECRET =
  /^(?:[*•x.\s-]*|\$\{.*|\$[A-Z_]+|\{\{.*|<[\w -]*>|\[[a-z ]*\]|null|nil|none|undefined|true|false|yes|no|ok|n\/a|string|redacted|hidden|required|missing|invalid|incorrect|wrong|expired|reset|changed|updated)$/i

export const isPlaceholder = (value: string): boolean => NO_SECRET.test(value)

/** One word that mixes letters and digits, or small and capital letters, as a made-up token does. */
export function looksLikeToken(value: string): boolean {
  if (value.length < 12 || /\s|^[/~]|^\w+:\/\/|\.[a-z]{2,4}$/.test(value)) return false
  const turns = value.slice(0, 200).match(/[a-z][A-Z]|[a-zA-Z]\d|\d[a-zA-Z]/g) ?? []
  return turns.length >= 3 && (/\d/.test(value) || turns.length >= 6)
}

const hasDigits = (least: number) => (value: string) =>
  digitsOf(value).length >= least && !/\p{L}{5}/u.test(value)

/** A field may hold a remark, such as "unknown", in place of what it is named for. */
const FITS: Partial<Record<Kind, (value: string) => boolean>> = {
  card: hasDigits(12),
  bank: hasDigits(5),
  phone: hasDigits(6),
  number: hasDigits(2),
  date: hasDigits(2),
}

const MAX_PERSONAL_LENGTH = 120
const MAX_NAME_LENGTH = 80

function isSecretIn(words: string, value: string): boolean {
  if (SECRET.test(words) && !NOT_SECRET.test(words)) return true
  if (!isSecretField(words)) return false
  // A key or a signature is as often an id or a greeting.
  if (/(?:keys?|sig|signature)$/.test(words)) return looksLikeToken(value)
  return value.length > 5 && !/\s/.test(value) && !/^\p{L}?\p{Ll}{1,9}$/u.test(value)
}

/** What this value is, if its field says. */
export function kindInField(name: string, value: string): Kind | undefined {
  if (!name || isPlaceholder(value)) return undefined
  const words = wordsOf(name.slice(-MAX_NAME_LENGTH))
  if (isSecretIn(words, value)) return 'secret'
  if (value.length > MAX_PERSONAL_LENGTH || value.includes('@')) return undefined
  const joined = words.replaceAll(' ', '')
  const [kind] = PERSONAL.find(([, names]) => names.test(joined)) ?? []
  return kind && (FITS[kind]?.(value) ?? true) ? kind : undefined
}

/** Whether a field holds an id, an amount or a time, whatever its value looks like. */
export const isPlainField = (name: string): boolean =>
  /\b(?:ids?|uuid|sku|ref|reference|order|invoice|tracking|serial|imei|isbn|ean|hash|sha\d*|etag|cursor|amount|total|price|balance|count|quantity|qty|year|timestamp|time|date|ts|at|ms|created|updated)(?: number| no)?$/.test(
    wordsOf(name.slice(-MAX_NAME_LENGTH)),
  )

/** Keys that say little alone, and take their meaning from the field above: `phone: { number }`. */
const PART =
  /^(?:value|values|number|text|raw|plain|current|new|old|first|last|full|given|family|middle|home|work|primary|e164)$/i
const LABELS = ['name', 'key', 'label', 'field', 'type', 'Name', 'Key']

/** Gives the name to judge each of a record's values by. */
export function fieldNamer(
  record: Record<string, unknown>,
  parent: string,
): (key: string) => string {
  const isPerson = Object.keys(record).some((key) => /mail|phone|address|birth|dob/i.test(key))
  // As in { name: 'DB_PASSWORD', value: '...' }.
  const label = LABELS.map((key) => record[key]).find((each) => typeof each === 'string')
  const holdsSecrets = /(?:secrets|passwords|keys|tokens)$/i.test(parent)
  return (key) => {
    if (key === 'name' && isPerson) return 'full name'
    if (label && /^value$/i.test(key)) return label
    if (/name$/i.test(parent) && PART.test(key)) return 'full name'
    if (/card$/i.test(parent) && key === 'number') return 'card number'
    if (holdsSecrets && !label && !isPlainField(key)) return `${key} token`
    return PART.test(key) && parent ? parent : key
  }
}
