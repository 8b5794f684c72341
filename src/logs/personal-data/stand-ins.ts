import { ibanRemainder, luhnRemainder } from './find-numbers.js'
import { TOKEN_PREFIX } from './find-secrets.js'
import type { Kind } from './spans.js'
import { digitsOf } from './spans.js'

// A stand-in comes from a counter, so it shows only the shape of the original. That shape is what a schema or a rule may ask for.

const NAMES =
  'Alder Birch Cedar Dunlin Egret Finch Gorse Heron Ibis Juniper Kestrel Linnet Marten Nettle Osier Plover'.split(
    ' ',
  )
/** So many people at one domain make it a firm's or a provider's, and no person's. */
const PEOPLE_AT_SHARED_DOMAIN = 3
const FILLER = 'madeup'
const ALPHABETS = ['0123456789', 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ']
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i
const KEPT_PREFIX = new RegExp(`^(?:${TOKEN_PREFIX})(?=.{10})`)
/** In North America, 555-0100 starts the numbers that are kept for fiction. */
const FIRST_PHONE = 5_550_100

/** Adds a number to a text as an odometer would, so that digits stay digits and letters stay letters. */
function advance(text: string, by: number): string {
  const characters = Array.from(text)
  let carry = by
  for (let at = characters.length - 1; at >= 0 && carry > 0; at--) {
    const character = characters[at] ?? ''
    const alphabet = ALPHABETS.find((each) => each.includes(character))
    if (!alphabet) continue
    const total = alphabet.indexOf(character) + carry
    characters[at] = alphabet.charAt(total % alphabet.length)
    carry = Math.floor(total / alphabet.length)
  }
  return characters.join('')
}

/** Writes `characters` over the last of those in `layout` that match `slot`. */
function fill(layout: string, slot: RegExp, characters: string): string {
  let at = characters.length - (layout.match(slot) ?? []).length
  return layout.replace(slot, (own) => characters[at++] ?? own)
}

function blankOut(character: string, at: number): string {
  const letter = FILLER.charAt(at % FILLER.length)
  if (/\d/.test(character)) return '0'
  if (/\p{Lu}/u.test(character)) return letter.toUpperCase()
  if (/\p{L}/u.test(character)) return letter
  return /[\s_.:/+=-]/.test(character) ? character : '!'
}

function secret(value: string, number: number): string {
  if (value.includes('PRIVATE KEY')) return `MADE-UP PRIVATE KEY ${number}`
  if (UUID.test(value)) return advance('00000000-0000-4000-8000-000000000000', number)
  if (/^\d+$/.test(value)) return advance('5'.repeat(value.length), number)
  if (!/[\p{L}\d]/u.test(value)) return `${FILLER}${number}`
  const [prefix = ''] = KEPT_PREFIX.exec(value) ?? []
  const rest = value.slice(prefix.length)
  const isHex = /^[\da-f]{16,}$/i.test(rest)
  return (
    prefix + advance(isHex ? '0'.repeat(rest.length) : Array.from(rest, blankOut).join(''), number)
  )
}

/** Of the same network and length, with a right check digit. */
function card(value: string, number: number): string {
  const own = digitsOf(value)
  const network = own.slice(0, own.startsWith('4') ? 1 : 2)
  const body = advance(network.padEnd(own.length - 1, '0'), number)
  return fill(value, /\d/g, `${body}${(10 - luhnRemainder(`${body}0`)) % 10}`)
}

const digits = (value: string, number: number): string =>
  fill(value, /\d/g, advance('5'.repeat(digitsOf(value).length), number))

/** An IBAN keeps its country, and has right check digits. */
function bank(value: string, number: number): string {
  const own = value.replace(/[^a-z\d]/gi, '')
  if (!/^[a-z]{2}\d\d/i.test(own)) return digits(value, number)
  const account = advance(own.slice(4).replace(/\d/g, '0').replace(/\D/g, 'X'), number)
  const check = 98 - ibanRemainder(`${own.slice(0, 2)}00${account}`)
  return fill(value, /[a-z\d]/gi, String(check).padStart(2, '0') + account)
}

const MAKERS: Record<Exclude<Kind, 'mail'>, (value: string, number: number) => string> = {
  secret,
  card,
  bank,
  number: digits,
  // The country and area codes stay, so it is the same number in its national and international forms.
  phone: (value, number) => fill(value, /\d/g, String(FIRST_PHONE + number)),
  street: (_, number) => `${number} Example Street`,
  date: (value, number) =>
    value
      .replace(/\d+/g, (part) => (part.length === 4 ? String(1950 + (number % 50)) : '01'))
      .replace(/\p{L}{3,}/u, 'January'),
  name(value, number) {
    const round = Math.floor(number / NAMES.length)
    const name = NAMES[number % NAMES.length] + (round > 0 ? advance('aaa', round) : '')
    return value === value.toLowerCase() ? name.toLowerCase() : name
  },
}

/** What is the same in every way of writing one value. */
function identityOf(kind: Kind, value: string): string {
  if (kind === 'phone') return digitsOf(value).slice(-7)
  if (kind === 'card' || kind === 'bank' || kind === 'number') return digitsOf(value)
  return kind === 'secret' ? value : value.toLowerCase().replace('%40', '@')
}

const domainOf = (address: string): string => identityOf('mail', address).split('@').at(-1) ?? ''

export class StandIns {
  /** For each kind, the number of each value that has a stand-in. */
  readonly numbers = new Map<Kind, Map<string, number>>()
  private readonly sites = new Map<string, number>()
  private readonly people = new Map<string, Set<string>>()

  constructor(private readonly isKept: (text: string) => boolean) {}

  /** Call this for every mail address, before any gets its stand-in. */
  noteAddress(address: string): void {
    const people = this.people.get(domainOf(address)) ?? new Set()
    this.people.set(domainOf(address), people.add(identityOf('mail', address)))
  }

  for(kind: Kind, value: string): string {
    const ofKind = this.numbers.get(kind) ?? new Map<string, number>()
    this.numbers.set(kind, ofKind)
    const number = numberIn(ofKind, identityOf(kind, value))
    const make = kind === 'mail' ? this.mail.bind(this) : MAKERS[kind]
    const standIn = make(value, number)
    // Made-up logs can hold the very value that comes next.
    return standIn === value
      ? make(value, numberIn(ofKind, identityOf(kind, value)) + 499)
      : standIn
  }

  /** Addresses at one domain stay at one domain. It is the real one if a rule names it or many share it, since the agent may know it. */
  private mail(value: string, number: number): string {
    const at = value.includes('%40') ? '%40' : '@'
    const domain = domainOf(value)
    const labels = domain.split('.')
    const isNamed = labels.slice(0, -1).some((_, from) => this.isKept(labels.slice(from).join('.')))
    // A domain that already has a stand-in keeps it.
    const isShared =
      !this.sites.has(domain) && (this.people.get(domain)?.size ?? 0) >= PEOPLE_AT_SHARED_DOMAIN
    const site =
      (isNamed || isShared) && value.includes(at)
        ? domain
        : `site${numberIn(this.sites, domain)}.example`
    return `person${number}${at}${site}`
  }
}

function numberIn(numbers: Map<string, number>, key: string): number {
  const number = numbers.get(key) ?? numbers.size + 1
  numbers.set(key, number)
  return number
}
