import type { CallEvent, Leaf, LedgerEvent, Scalar } from '../../core/index.js'
import { eventsOf, isTooDeep, leavesOf, pathAfter, readResult, sha256 } from '../../core/index.js'
import type { Memory } from '../../rules/index.js'
import { cameFrom, linksIn, newMemory, remember } from '../../rules/index.js'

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
  /** The sources that have been read so far. */
  sources: Set<string>
}

const FIELD_NAME = /^[a-z_][a-z_-]*\d?$/i

/** A leaf of a result as `from` names it. A key that is data, such as an id, becomes `*`. */
function sourceOf(tool: string, { keys }: Leaf): string {
  const names = keys
    .filter((key) => typeof key === 'string')
    .map((key) => (FIELD_NAME.test(key) ? key : '*'))
  return [tool, ...names].join('.')
}

export class Observations {
  readonly conversations: ObservedConversation[] = []
  /** The kinds of value that each field of the results has held, by its name as a source. */
  readonly fields = new Map<string, Set<Kind>>()
  /** By tool, then by path. */
  private readonly uses = new Map<string, Map<string, ArgumentUses>>()

  constructor(readonly isConsequential: (tool: string) => boolean) {}

  add(ledger: readonly LedgerEvent[]): void {
    const reading: Reading = { memory: newMemory(), sources: new Set(['user', 'system']) }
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

  /** Whether nothing at or under this source was ever prose, so that an outsider's instruction would not fit. */
  isShort(source: string): boolean {
    for (const [field, kinds] of this.fields) {
      if (kinds.has('prose') && pathAfter(source, field) !== undefined) return false
    }
    return true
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
    const candidates = kindOf(value) === 'prose' ? [] : [...reading.sources]
    const sources = candidates.filter((source) => cameFrom(value, [source], reading.memory))
    return { conversation: this.conversations.length, value, sources }
  }

  private noteResult({ tool, result }: CallEvent, { sources }: Reading): void {
    const json = isTooDeep(result) ? undefined : readResult(result)
    for (const leaf of leavesOf(json ?? result)) {
      const source = sourceOf(tool, leaf)
      const kinds = this.fields.get(source) ?? new Set()
      kinds.add(kindOf(leaf.value))
      this.fields.set(source, kinds)
      sources.add(source)
      // A map is a source too, for its keys.
      const mapEnd = source.indexOf('.*')
      if (mapEnd >= 0) sources.add(source.slice(0, mapEnd))
    }
  }
}
