import { uniq } from 'es-toolkit'
import type { LedgerEvent, Rule, Tool } from '../../core/index.js'
import { eventsOf, namesOf, prerequisitesOf, quote, toolsIn } from '../../core/index.js'
import type { PathRead } from '../../rules/index.js'
import { describeMissingPath, hasPath, pathsReadBy, untestedIn } from '../../rules/index.js'
import type { Conversation } from '../readers/builder.js'
import { isMisspelt, isOtherName } from './near-names.js'

// What the logs held, and which rules they could not answer.

export interface WhatWasRead {
  formats: string[]
  calls: number
  /** How often each tool was called, the commonest first. */
  tools: Record<string, number>
  /** The times of the first and the last call, where the logs have them. */
  from?: string
  to?: string
}

export interface NotChecked {
  rule: string
  why: string
}

const NOTHING_TO_BREAK =
  "no conversation could have broken any rule; give the rules the names that the logs call, or declare the agent's tools in the config"

/** So many names of spans are kept. Some tracers put an id in each. */
const MAX_SPAN_NAMES = 10_000

const toolsNamedBy = ({ forbidden = [] }: Rule): string[] =>
  forbidden.flatMap((pattern) => [pattern, ...prerequisitesOf(pattern)]).flatMap(toolsIn)

export class Coverage {
  readonly #formats = new Set<string>()
  readonly #calls = new Map<string, number>()
  readonly #otherSpans = new Set<string>()
  /** The paths that no call has had so far, each with whether its tool has run. */
  readonly #unseenPaths: Map<PathRead, boolean>
  #hasRead = false
  #from: string | undefined
  #to: string | undefined
  /** The rules that no conversation could have broken. */
  untested: Rule[]

  constructor(
    private readonly rules: readonly Rule[],
    private readonly tools?: readonly Tool[],
  ) {
    this.untested = [...rules]
    // The arguments of declared tools were checked against their schemas.
    const paths = pathsReadBy(rules).filter(({ part }) => part === 'result' || !tools)
    this.#unseenPaths = new Map(paths.map((read) => [read, false]))
  }

  add({
    ledger,
    formats = [],
    otherSpans = [],
  }: Pick<Conversation, 'ledger' | 'formats' | 'otherSpans'>): void {
    this.#hasRead = true
    for (const format of formats) this.#formats.add(format)
    for (const name of otherSpans)
      if (this.#otherSpans.size < MAX_SPAN_NAMES) this.#otherSpans.add(name)
    const calls = eventsOf(ledger, 'call')
    for (const { tool, at } of calls) {
      this.#calls.set(tool, (this.#calls.get(tool) ?? 0) + 1)
      if (at && (!this.#from || at < this.#from)) this.#from = at
      if (at && (!this.#to || at > this.#to)) this.#to = at
    }
    if (this.untested.length > 0) {
      const names = untestedIn(
        ledger,
        this.untested,
        calls.map(({ tool }) => tool),
      )
      this.untested = this.untested.filter(({ name }) => names.includes(name))
    }
    this.#notePaths(ledger)
  }

  #notePaths(ledger: readonly LedgerEvent[]): void {
    for (const read of this.#unseenPaths.keys()) {
      const isThere = hasPath(ledger, read)
      if (isThere) this.#unseenPaths.delete(read)
      else if (isThere === false) this.#unseenPaths.set(read, true)
    }
  }

  get read(): WhatWasRead {
    const counts = [...this.#calls].sort(([, left], [, right]) => right - left)
    return {
      // Messages that hold only text are the same in most formats.
      formats: this.#formats.size === 0 && this.#hasRead ? ['plain messages'] : [...this.#formats],
      calls: counts.reduce((total, [, count]) => total + count, 0),
      tools: Object.fromEntries(counts),
      from: this.#from,
      to: this.#to,
    }
  }

  get notChecked(): NotChecked[] {
    const missing = [...this.#unseenPaths].filter(([, hasRun]) => hasRun)
    return [
      ...missing.map(([read]) => ({ rule: read.rule, why: describeMissingPath(read) })),
      ...this.misnamed,
      ...this.#idle,
    ]
  }

  /** All the rules, if none could have been broken. A call of a forbidden or a declared tool shows that the names are right. */
  get #idle(): NotChecked[] {
    const forbidden = this.rules.flatMap((rule) => rule.forbidden ?? []).flatMap(toolsIn)
    const hasKnownCall = [...forbidden, ...namesOf(this.tools ?? [])].some((tool) =>
      this.#calls.has(tool),
    )
    if (!this.#hasRead || hasKnownCall || this.untested.length < this.rules.length) return []
    return this.rules.map(({ name }) => ({ rule: name, why: NOTHING_TO_BREAK }))
  }

  /** The rules that name a tool which the logs seem to hold under another name, or in a span with no mark. */
  get misnamed(): NotChecked[] {
    const declared = namesOf(this.tools ?? [])
    const known = new Set([...this.rules.flatMap(toolsNamedBy), ...declared])
    const others = [...this.#calls.keys()].filter((tool) => !known.has(tool))
    return this.rules.flatMap((rule) =>
      uniq(toolsNamedBy(rule)).flatMap((tool) => {
        const start = `the rule ${quote(rule.name)} names ${tool}`
        const isReal = this.#calls.has(tool) || declared.includes(tool)
        const alike = others.find(
          (other) => isOtherName(tool, other) || (!isReal && isMisspelt(tool, other)),
        )
        if (alike)
          return {
            rule: rule.name,
            why: `${start}, and the logs call ${alike}; give the rule that name too`,
          }
        if (!this.#otherSpans.has(tool)) return []
        return {
          rule: rule.name,
          why: `${start}, and a span of that name is not marked as a tool's; mark it, so that its call is read`,
        }
      }),
    )
  }
}
