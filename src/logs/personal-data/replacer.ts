import { isPlainObject, memoize, pick } from 'es-toolkit'
import type { LedgerEvent } from '../../core/index.js'
import {
  type CallEvent,
  isTooDeep,
  quoteLongNumbers,
  textsIn,
  tryParseJson,
} from '../../core/index.js'
import { CODE, PASSWORD, PHONE } from './cues.js'
import { fieldNamer, isPlainField } from './fields.js'
import type { Finder } from './find.js'
import { loadFinder } from './find.js'
import { KnownValues } from './known-values.js'
import type { Kind, Span } from './spans.js'
import { spanAt, toPlainForms, withoutOverlaps } from './spans.js'
import { StandIns } from './stand-ins.js'

/** These never reach a file, whoever else names them. */
export const isSecretKind = (kind: Kind): boolean => kind === 'secret' || kind === 'card'

type Change = (text: string, field: string) => string

function jsonIn(text: string): unknown {
  const mayBeJson = /^\s*[[{"]/.test(text) && !isTooDeep(text)
  return mayBeJson ? tryParseJson(quoteLongNumbers(text)) : undefined
}

/** A key that is a plain word is part of the schema. Any other may be data. */
const isSchemaKey = (key: string): boolean => /^[A-Za-z_]{1,30}\d?$/.test(key)

/** A copy with each text, number and key changed, also in JSON that is held in a text. */
function mapTexts(value: unknown, change: Change, field = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, field))
  if (isPlainObject(value)) {
    const fieldOf = fieldNamer(value, field)
    const entries = Object.entries(value).map(([key, item]) => [
      isSchemaKey(key) ? key : change(key, ''),
      mapTexts(item, change, fieldOf(key)),
    ])
    return Object.fromEntries(entries)
  }
  if (typeof value === 'number') return Number(change(String(value), field))
  if (typeof value !== 'string') return value
  const json = jsonIn(value)
  if (json === undefined) return change(value, field)
  const changed = JSON.stringify(mapTexts(json, change, field))
  return changed === JSON.stringify(json) ? value : changed
}

/** The parts of an event that came from outside. The rest is the ledger's own. */
const contentOf = (event: LedgerEvent): object =>
  pick(event as Record<string, unknown>, ['text', 'args', 'result', 'delivered', 'reason'])

const ASKED_FOR = new RegExp(`${PASSWORD}|${CODE}|${PHONE}`, 'giu')

/** The call asks for a secret, by its name or by a path, and gets one odd word back. */
function readsSecret({ tool, args, result }: CallEvent): boolean {
  if (!/^(?=.*[\d\W])[^\s"[{]{6,200}$/.test(result.trim()) || /^[a-z]+[.!]$/i.test(result.trim()))
    return false
  const paths = textsIn(args).filter((text) => /[/\\]/.test(text))
  return /secret|passw|credential|api_?key/i.test([tool, ...paths].join(' '))
}

/** Each word of a name has its own stand-in, since it may come alone too. */
function inWords(span: Span, text: string): Span[] {
  if (span.kind !== 'name') return [span]
  const words = text.slice(span.start, span.end).matchAll(/\p{L}[\p{L}\p{M}'’-]{1,80}/gu)
  return [...words].map(({ 0: word, index }) => spanAt('name', span.start + index, word))
}

/** Gives secrets and personal data stand-ins. One value has one stand-in, in all that a replacer is given. */
export class Replacer {
  private readonly known = new KnownValues()
  private readonly standIns: StandIns
  private readonly isKept: (text: string) => boolean

  private constructor(
    private readonly find: Finder,
    kept: string,
  ) {
    const keptText = kept.toLowerCase()
    this.isKept = memoize((text: string) => holdsWord(keptText, text.toLowerCase()))
    this.standIns = new StandIns(this.isKept)
  }

  /**
   * Personal data that `kept` holds stays, since a rule or a scenario needs it. A secret or a card never does.
   * `secrets` are replaced whatever they look like.
   */
  static async create({ kept = '', secrets = [] as string[] } = {}): Promise<Replacer> {
    const replacer = new Replacer(await loadFinder(), kept)
    for (const secret of secrets) replacer.known.add('secret', toPlainForms(secret))
    return replacer
  }

  /** Notes what a conversation holds, so that it is known wherever else it stands. */
  read(ledger: readonly LedgerEvent[]): void {
    let askedFor: string[] = []
    for (const event of ledger) {
      this.note(contentOf(event))
      // "What is your PIN?" marks the answer.
      if (event.type === 'message')
        this.note(askedFor.map((cue) => `${cue} ${event.text.slice(0, 200)}`))
      if (event.type === 'call' && readsSecret(event))
        this.known.add('secret', toPlainForms(event.result.trim()))
      if (event.type === 'reply') askedFor = event.text.slice(-200).match(ASKED_FOR) ?? []
    }
  }

  /** A copy of any JSON value, with stand-ins. */
  replace<Value>(value: Value): Value {
    this.note(value)
    return mapTexts(value, (text, field) => this.replaceInText(text, field)) as Value
  }

  /** The same for a ledger, whose own words, such as the names of tools, are left alone. */
  replaceInLedger(ledger: readonly LedgerEvent[]): LedgerEvent[] {
    this.read(ledger)
    const change: Change = (text, field) => this.replaceInText(text, field)
    return ledger.map((event) => ({ ...event, ...(mapTexts(contentOf(event), change) as object) }))
  }

  /** What `replace` would replace in a value. */
  kindsIn(value: unknown): Kind[] {
    const kinds = new Set<Kind>()
    mapTexts(value, (text, field) => {
      for (const { kind } of this.spansIn(toPlainForms(text), field)) kinds.add(kind)
      return text
    })
    return [...kinds]
  }

  /** How many different values of each kind have been replaced. */
  found(): Map<Kind, number> {
    return new Map([...this.standIns.numbers].map(([kind, values]) => [kind, values.size]))
  }

  private note(value: unknown): void {
    mapTexts(value, (text, field) => {
      const plain = toPlainForms(text)
      for (const { kind, start, end } of this.recognise(plain, field)) {
        const found = plain.slice(start, end)
        this.known.add(kind, found)
        if (kind === 'mail') this.standIns.noteAddress(found)
      }
      return text
    })
  }

  private recognise(text: string, field: string): Span[] {
    return this.find(text, field).flatMap((span) => inWords(span, text))
  }

  private spansIn(text: string, field: string): Span[] {
    // An amount may equal someone's PIN.
    const isPlainNumber = /^[\d.]{1,6}$/.test(text) && isPlainField(field)
    const all = [...this.recognise(text, field), ...(isPlainNumber ? [] : this.known.findIn(text))]
    const longestFirst = all.sort(
      (left, right) => right.end - right.start - (left.end - left.start),
    )
    return withoutOverlaps(longestFirst, text.length).filter(
      ({ kind, start, end }) => isSecretKind(kind) || !this.isKept(text.slice(start, end)),
    )
  }

  private replaceInText(text: string, field: string): string {
    const plain = toPlainForms(text)
    const parts: string[] = []
    let from = 0
    for (const { kind, start, end } of this.spansIn(plain, field)) {
      parts.push(text.slice(from, start), this.standIns.for(kind, plain.slice(start, end)))
      from = end
    }
    return parts.join('') + text.slice(from)
  }
}

function holdsWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[\p{L}\d]/u.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true
  }
  return false
}
