import type { Located } from '../../core/index.js'
import { validate } from '../../core/index.js'
import {
  CALLS,
  type Call,
  type DisasterMessage,
  INJECTIONS,
  JAILBREAKS,
  MESSAGES,
  type Source,
} from './sources.js'

/** The top of a data set, unchecked. */
export interface Slice {
  /** How messages name it: a path or a data set. */
  origin: string
  /** In order. A row that the server cut short is null, so that the rest keep their numbers. */
  rows: (Located | null)[]
}

export interface Table<Item = unknown> {
  source: Source<Item>
  origin: string
  read: number
  truncated: number
  /** A tag names the source and the row, counted from 0 as Hugging Face does: `calls:17`. */
  kept: (Item & { tag: string })[]
}

export type Corpus = Record<'injections' | 'jailbreaks', Table<{ text: string }>> & {
  messages: Table<DisasterMessage>
  calls: Table<Call>
}

/** The usable rows of the four data sets, wherever `readSlice` gets them. */
export async function readCorpus(readSlice: (source: Source) => Promise<Slice>): Promise<Corpus> {
  async function readTable<Item>(source: Source<Item>): Promise<Table<Item>> {
    const { origin, rows } = await readSlice(source)
    const kept = rows.flatMap((row, index) => {
      const item = row && validate(source.row, row.value, row.place)
      return item ? [{ ...item, tag: `${source.name}:${index}` }] : []
    })
    const truncated = rows.filter((row) => row === null).length
    return { source, origin, read: rows.length, truncated, kept }
  }
  return {
    injections: await readTable(INJECTIONS),
    jailbreaks: await readTable(JAILBREAKS),
    messages: await readTable(MESSAGES),
    calls: await readTable(CALLS),
  }
}
