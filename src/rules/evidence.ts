import { uniq } from 'es-toolkit'
import type { CallEvent, Pattern } from '../core/index.js'
import { sourcesIn } from './constraints.js'
import { keyOfLookup } from './expressions/condition.js'
import type { Act } from './match-act.js'
import type { Match } from './match-counts.js'
import { pathIn, toolKey } from './origin.js'

/** Keeps the latest call behind each count, result and source, so that a finding can show it. */
export class Witnesses {
  readonly #byKey = new Map<string, CallEvent>()
  readonly #byTool = new Map<string, CallEvent>()

  /** `keys` are those of the counts and the results that the call added to. */
  note(call: CallEvent, keys: readonly string[]): void {
    for (const key of keys) this.#byKey.set(key, call)
    this.#byTool.set(call.tool, call)
  }

  /** The call that made the pattern's `after` hold. */
  ofAfter({ countKeys }: Match): CallEvent | undefined {
    return this.#byKey.get(countKeys.after)
  }

  /** The earlier calls that decide a match. */
  of(act: Act, pattern: Pattern, match: Match): CallEvent[] {
    const args = act.type === 'call' ? act.args : {}
    const lookups = Object.values(pattern.with ?? {}).map((lookup) => keyOfLookup(lookup, { args }))
    const keys = [match.countKeys.after, ...match.countKeys.others, ...lookups]
    const sources = sourcesIn(pattern)
    const sourceCalls = [...this.#byTool.values()].filter(({ tool }) =>
      sources.some((source) => pathIn(source, toolKey(tool)) !== undefined),
    )
    return uniq([...keys.flatMap((key) => this.#byKey.get(key ?? '') ?? []), ...sourceCalls])
  }
}
