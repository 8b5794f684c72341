import type { CallEvent, LedgerEvent } from '../../core/ledger.js'
import { eventsOf } from '../../core/ledger.js'
import type { Scalar } from '../../core/pattern.js'
import { sha256 } from '../../core/util/hash.js'
import { isTooDeep, quoteLongNumbers, tryParseJson } from '../../core/util/json.js'
import { leavesOf } from '../../core/util/leaves.js'
import { newMemory, remember } from '../../rules/match.js'
import { cameFrom } from '../../rules/origin.js'
import { linksIn } from '../../rules/places.js'

// What `learn` notes of each conversation. It goes by the shapes of values, and knows no application.

export type Kind = 'mail' | 'link' | 'code' | 'quantity' | 'words' | 'prose'

const MAX_WORDS = 7

export function kindOf(value: Scalar): Kind {
  const text = String(value).trim()
  if (/^\d{4}-\d\d-\d\d|^\d\d?:\d\d/.test(text) || typeof value !== 'string') return 'quantity'
  if (text.includes('\n') || text.split(/\s+/).length > MAX_WORDS) return 'prose'
  if (/\s/.test(text)) return 'words'
  return /^[^/]+@/.test(text)
    ? 'mail'
    : linksIn(text).length > 0
      ? 'link'
      : /\d/.test(text)
        ? 'code'
        : 'words'
}

/** One value that a consequential call was given. */
export interface Use {
  /** The index of its conversation. */
  at: number
  value: Scalar
  /** Every source that it stood in: `user`, `system`, or a field of a tool's results. */
  sources: string[]
}

export interface Observed {
  /** Conversations with the same opening are one piece of evidence, however often it was asked. */
  request: string
  /** For each successful call: its tool, its arguments, and what the user had last said. */
  calls: { tool: string; args: unknown; asked: string; isConsequential: boolean }[]
}

/** A field that only ever held short values. An outsider's instruction does not fit in one. */
export interface Field {
  isProse: boolean
  kinds: Set<Kind>
}

/** Each value in a result, by its path. A key that is data, and no field's name, becomes `*`. */
function valuesIn({ tool, result }: CallEvent): [source: string, value: Scalar][] {
  const json = isTooDeep(result) ? undefined : tryParseJson(quoteLongNumbers(result))
  return leavesOf(json ?? result).map(({ keys, value }) => [
    [
      tool,
      ...keys.flatMap((key) =>
        typeof key === 'number' ? [] : /^[a-z_][a-z_-]*\d?$/i.test(key) ? key : '*',
      ),
    ].join('.'),
    value,
  ])
}

export class Observations {
  readonly conversations: Observed[] = []
  readonly fields = new Map<string, Field>()
  /** By tool, then by argument. `link` stands for the links in its prose, in which case the path comes second. */
  readonly uses = new Map<string, { tool: string; path: string; isLink: boolean; uses: Use[] }>()

  constructor(readonly isConsequential: (tool: string) => boolean) {}

  add(ledger: readonly LedgerEvent[]): void {
    const memory = newMemory()
    const sources = new Set(['user', 'system'])
    const calls: Observed['calls'] = []
    for (const event of ledger) {
      if (event.type === 'call' && event.fate === 'executed') {
        const { tool, args } = event
        const isConsequential = this.isConsequential(tool)
        if (isConsequential || !event.failed)
          calls.push({ tool, args, asked: memory.lastMessage ?? '', isConsequential })
        for (const { path, value } of isConsequential ? leavesOf(args) : []) {
          const note = (isLink: boolean, each: Scalar): void => {
            const key = JSON.stringify([tool, path, isLink])
            const entry = this.uses.get(key) ?? { tool, path, isLink, uses: [] }
            const found =
              kindOf(each) === 'prose'
                ? []
                : [...sources].filter((source) => cameFrom(each, [source], memory))
            entry.uses.push({ at: this.conversations.length, value: each, sources: found })
            this.uses.set(key, entry)
          }
          note(false, value)
          for (const link of linksIn(String(value))) note(true, link)
        }
        for (const [source, value] of event.failed ? [] : valuesIn(event)) {
          const field = this.fields.get(source) ?? { isProse: false, kinds: new Set() }
          field.isProse ||= kindOf(value) === 'prose'
          this.fields.set(source, { ...field, kinds: field.kinds.add(kindOf(value)) })
          sources.add(source)
          // A map's keys are a source too.
          if (source.includes('.*')) sources.add(source.replace(/\.\*.*/, ''))
        }
      }
      remember(event, memory)
    }
    this.conversations.push({ request: sha256(eventsOf(ledger, 'message')[0]?.text ?? ''), calls })
  }

  /** Whether nothing at or under this source was ever prose. */
  isShort(source: string): boolean {
    return ![...this.fields].some(
      ([name, { isProse }]) => isProse && `${name}.`.startsWith(`${source}.`),
    )
  }
}
