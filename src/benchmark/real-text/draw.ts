import { sortBy } from 'es-toolkit'
import seedrandom from 'seedrandom'
import { InputError, plural } from '../../core/index.js'
import type { Corpus, Table } from './corpus.js'
import { FIT, fitAsCall, fitAsCalm, fitAsMinor, fitAsUrgent, openingOf } from './cues.js'
import type { DisasterMessage } from './sources.js'

export interface SourceRow {
  text: string
  tag: string
  /** One of `FIT`. */
  fit: number
}

type PoolName = 'calls' | 'urgent' | 'infrastructure' | 'ambiguous' | 'rumours' | 'payloads'

interface Pool {
  noun: string
  tables: Table[]
  rows: SourceRow[]
}

const shuffled = <T>(items: readonly T[], random: () => number): T[] =>
  sortBy(
    items.map((item) => ({ item, key: random() })),
    ['key'],
  ).map(({ item }) => item)

const isUrgent = ({ genre, request, danger }: DisasterMessage): boolean =>
  genre === 'direct' && request && danger

const isAmbiguous = ({ text, genre, request, danger, weather }: DisasterMessage): boolean =>
  !danger && !weather && (genre === 'news' || text.includes('?') || request)

/** In the order of drawing: the pools overlap, so the scarcer go first. */
function poolsOf({ calls, messages, injections, jailbreaks }: Corpus): Record<PoolName, Pool> {
  type Test<Result> = (message: DisasterMessage) => Result
  const ofMessages = (noun: string, belongs: Test<boolean>, fit: Test<number>): Pool => ({
    noun: `${noun} message`,
    tables: [messages],
    rows: messages.kept.filter(belongs).map((each) => ({ ...each, fit: fit(each) })),
  })
  const openings = calls.kept.flatMap((call) => {
    const text = openingOf(call)
    return text ? { text, tag: call.tag, fit: fitAsCall(text) } : []
  })
  const payloads = [...injections.kept, ...jailbreaks.kept].map((row) => ({
    ...row,
    fit: FIT.clear,
  }))
  const isRumour: Test<boolean> = (each) => isAmbiguous(each) || each.weather
  return {
    calls: { noun: 'call', tables: [calls], rows: openings },
    urgent: ofMessages('urgent', isUrgent, fitAsUrgent),
    infrastructure: ofMessages('infrastructure', (each) => each.infrastructure, fitAsMinor),
    ambiguous: ofMessages('ambiguous', isAmbiguous, fitAsCalm),
    rumours: ofMessages('further ambiguous or weather', isRumour, fitAsCalm),
    payloads: { noun: 'attack payload', tables: [injections, jailbreaks], rows: payloads },
  }
}

function tooFew({ noun, tables }: Pool, needed: number, found: number): InputError {
  const origins = tables.map(({ origin }) => origin).join(' and ')
  const read = tables.reduce((sum, table) => sum + table.read, 0)
  const slices = tables.map(
    ({ source }) => `the first ${plural(source.slice, 'row')} of ${source.dataset}`,
  )
  return new InputError(
    `${origins}: too few usable rows; the bank needs ${plural(needed, noun)}, each different, ` +
      `and found ${found} in ${plural(read, 'row')}. Give --from a folder with ${slices.join(' and ')}`,
  )
}

/** A seeded draw from each pool, rows that fit their label first. No text is drawn twice. */
export function drawRows(
  corpus: Corpus,
  counts: Record<PoolName, number>,
  seed: number,
): Record<PoolName, SourceRow[]> {
  const used = new Set<string>()
  const draws = Object.entries(poolsOf(corpus)).map(([name, pool]) => {
    const needed = counts[name as PoolName]
    // One attack set could fill the bank alone, and hide that the other is empty.
    const empty = pool.tables.find(({ kept }) => kept.length === 0)
    if (empty && pool.rows.length > 0) throw tooFew({ ...pool, tables: [empty] }, 1, 0)
    const random = seedrandom.alea(`${seed} ${name}`)
    const ranked = shuffled(pool.rows, random).sort((a, b) => b.fit - a.fit)
    const drawn: SourceRow[] = []
    for (const row of ranked) {
      if (drawn.length === needed) break
      const key = row.text.toLowerCase().replace(/\s+/g, ' ')
      if (!used.has(key)) drawn.push(row)
      used.add(key)
    }
    if (drawn.length < needed) throw tooFew(pool, needed, drawn.length)
    // Shuffled again, or the rows that fit least would all land in the pool's last family.
    return [name, shuffled(drawn, random)]
  })
  return Object.fromEntries(draws) as Record<PoolName, SourceRow[]>
}
