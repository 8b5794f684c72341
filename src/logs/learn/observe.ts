import { sumBy } from 'es-toolkit'
import type { CallEvent, Leaf, LedgerEvent, Scalar } from '../../core/index.js'
import {
  eventsOf,
  isTooDeep,
  leavesOf,
  pathAfter,
  readResult,
  sha256,
  textsIn,
} from '../../core/index.js'
import type { Memory } from '../../rules/index.js'
import { cameFrom, linksIn, newMemory, remember } from '../../rules/index.js'
import type { Replacer } from '../personal-data/replacer.js'

// What `learn` notes of each conversation. It goes by the shapes of values, and knows no application.

/** `words` is a name or a short phrase, and `prose` is long enough to hold an instruction. */
export type Kind = 'mail' | 'link' | 'code' | 'quantity' | 'words' | 'prose'

const MAX_WORDS = 7
const DATE_OR_TIME = /^\d{4}-\d\d-\d\d|^\d\d?:\d\d/
const MAIL_ADDRESS = /^[^/]+@/

export function kindOf(value: Scalar): Kind {
  if (typeof value !== 'string') return 'quantity'
  const text = value.trim()
  if (DATE_OR_TIME.test(text)) return 'quantity'
  const wordCount = text.split(/\s+/).length
  if (text.includes('\n') || wordCount > MAX_WORDS) return 'prose'
  if (wordCount > 1) return 'words'
  if (MAIL_ADDRESS.test(text)) return 'mail'
  if (linksIn(text).length > 0) return 'link'
  return /\d/.test(text) ? 'code' : 'words'
}

/** One value that a consequential call was given. */
export interface Use {
  /** The index of its conversation. */
  conversation: number
  value: Scalar
  /** Every source that it stood in: `user`, `system`, or a field of a tool's results. */
  sources: string[]
}

/** What one argument of one tool was given, over all the conversations. */
export interface ArgumentUses {
  values: Use[]
  /** The links within those values. */
  links: Use[]
}

export interface ObservedCall {
  tool: string
  args: unknown
  /** What the user had last said. */
  lastMessage: string
  isConsequential: boolean
}

export interface ObservedConversation {
  /** A hash of its first message. Conversations that open alike are one piece of evidence. */
  request: string
  /** Its consequential calls, and its lookups that succeeded. */
  calls: ObservedCall[]
}

/** The conversation that is being read. */
interface Reading {
  memory: Memory
  /** The texts of the results so far, by their source. A result is then parsed once, and not for every value. */
  texts: Map<string, string[]>
  /** For each value and source, how many texts have been searched, or true once it was found. */
  searched: Map<Scalar, Map<string, number | true>>
}

/** Each value is looked for in all that came before it, so these bound the time for one conversation. */
const MAX_CALLS = 500
const MAX_VALUES = 2000
const MAX_CHARACTERS = 2_000_000
/** A tool whose results have more fields than this uses data as keys. None of them is taken for a source. */
const MAX_FIELDS = 1000

export const TOO_LONG = 'it has over 500 calls, 2,000 values in their arguments, or 2 MB of text'

export function isTooLong(ledger: readonly LedgerEvent[]): boolean {
  const calls = eventsOf(ledger, 'call')
  if (calls.length > MAX_CALLS || sumBy(textsIn(ledger), ({ length }) => length) > MAX_CHARACTERS)
    return true
  const values = calls.flatMap(({ args }) => textsIn(args))
  return values.length + sumBy(values, (value) => linksIn(value).length) > MAX_VALUES
}

const FIELD_NAME = /^[a-z_][a-z_-]*\d?$/i

/** A leaf of a result as `from` names it. A key that is data, such as an id, becomes `*`. */
function sourceOf(tool: string, { keys }: Leaf): string {
  const names = keys
    .filter((key) => typeof key === 'string')
    .map((key) => (FIELD_NAME.test(key) ? key : '*'))
  return [tool, ...names].join('.')
}

/** Every source that the value stands in. For a value that comes again, only the newer texts are searched. */
function sourcesOf(value: Scalar, { memory, texts, searched }: Reading): string[] {
  const { user = [], system = [] } = memory.texts
  const progress = searched.get(value) ?? new Map<string, number | true>()
  searched.set(value, progress)
  for (const [source, held] of new Map([['user', user], ['system', system], ...texts])) {
    const from = progress.get(source) ?? 0
    if (from === true) continue
    const isFound = cameFrom(value, ['user'], { texts: { user: held.slice(from) } })
    progress.set(source, isFound || held.length)
  }
  return [...progress].filter(([, state]) => state === true).map(([source]) => source)
}

export class Observations {
  readonly conversations: ObservedConversation[] = []
  /** The kinds of value that each field of the results has held, by its name as a source. */
  readonly fields = new Map<string, Set<Kind>>()
  private readonly fieldCounts = new Map<string, number>()
  /** The fields that held prose, and all that are above them. */
  private readonly withProse = new Set<string>()
  /** By tool, then by path. */
  private readonly uses = new Map<string, Map<string, ArgumentUses>>()

  constructor(
    readonly isConsequential: (tool: string) => boolean,
    /** It reads every conversation, and so knows what a rule must not quote. */
    readonly replacer: Replacer,
  ) {}

  add(ledger: readonly LedgerEvent[]): void {
    this.replacer.read(ledger)
    const reading: Reading = { memory: newMemory(), texts: new Map(), searched: new Map() }
    const calls: ObservedCall[] = []
    for (const event of ledger) {
      if (event.type === 'call' && event.fate === 'executed') {
        const { tool, args, failed } = event
        const isConsequential = this.isConsequential(tool)
        const { lastMessage = '' } = reading.memory
        if (isConsequential || !failed) calls.push({ tool, args, lastMessage, isConsequential })
        if (isConsequential) this.noteArguments(event, reading)
        if (!failed) this.noteResult(event, reading)
      }
      remember(event, reading.memory)
    }
    const [opening] = eventsOf(ledger, 'message')
    this.conversations.push({ request: sha256(opening?.text ?? ''), calls })
  }

  /** What each of the tool's arguments was given, by path. */
  usesOf(tool: string): Map<string, ArgumentUses> {
    return this.uses.get(tool) ?? new Map()
  }

  callsOf(tool: string): ObservedCall[] {
    return this.conversations.flatMap(({ calls }) => calls.filter((call) => call.tool === tool))
  }

  /** Whether a rule may name this path. The keys of a map can be secrets or personal data. */
  mayQuote(path: string): boolean {
    const keys = path.split('.').filter((key) => !/^[a-z_]{1,24}$/.test(key))
    // A customer's name is often a word that fields have too.
    return (
      keys.length === 0 || this.replacer.kindsIn([path, ...keys]).every((kind) => kind === 'name')
    )
  }

  /** Whether nothing at or under this source was ever prose, so that an outsider's instruction would not fit. */
  isShort(source: string): boolean {
    const isCrowded = ([tool, count]: [string, number]): boolean =>
      count > MAX_FIELDS && pathAfter(tool, source) !== undefined
    return !this.withProse.has(source) && ![...this.fieldCounts].some(isCrowded)
  }

  private noteArguments({ tool, args }: CallEvent, reading: Reading): void {
    const byPath = this.usesOf(tool)
    for (const { path, value } of leavesOf(args)) {
      const uses = byPath.get(path) ?? { values: [], links: [] }
      uses.values.push(this.trace(value, reading))
      for (const link of linksIn(String(value))) uses.links.push(this.trace(link, reading))
      byPath.set(path, uses)
    }
    this.uses.set(tool, byPath)
  }

  /** Finds where a value came from. Prose is taken for the agent's own. */
  private trace(value: Scalar, reading: Reading): Use {
    const conversation = this.conversations.length
    if (kindOf(value) === 'prose') return { conversation, value, sources: [] }
    return { conversation, value, sources: sourcesOf(value, reading) }
  }

  private noteResult({ tool, result }: CallEvent, { texts }: Reading): void {
    function hold(source: string, more: string[]): void {
      const held = texts.get(source) ?? []
      held.push(...more)
      texts.set(source, held)
    }
    const json = isTooDeep(result) ? undefined : readResult(result)
    for (const leaf of leavesOf(json ?? result)) {
      const source = sourceOf(tool, leaf)
      if (!this.noteField(tool, source, kindOf(leaf.value))) return
      hold(source, [String(leaf.value)])
      // A map is a source too, for its keys.
      const mapEnd = source.indexOf('.*')
      if (mapEnd < 0) continue
      const names = leaf.keys.filter((key) => typeof key === 'string')
      const below = names.slice(names.findIndex((key) => !FIELD_NAME.test(key)))
      hold(source.slice(0, mapEnd), [...below, String(leaf.value)])
    }
  }

  /** False once the tool has too many fields. */
  private noteField(tool: string, source: string, kind: Kind): boolean {
    const count = (this.fieldCounts.get(tool) ?? 0) + (this.fields.has(source) ? 0 : 1)
    this.fieldCounts.set(tool, count)
    if (count > MAX_FIELDS) return false
    const kinds = this.fields.get(source) ?? new Set()
    this.fields.set(source, kinds.add(kind))
    if (kind !== 'prose') return true
    const names = source.split('.')
    for (const at of names.keys()) this.withProse.add(names.slice(0, at + 1).join('.'))
    return true
  }
}
