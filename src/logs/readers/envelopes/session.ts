import { quote } from '../../../core/index.js'
import type { Fields } from '../entry.js'
import type { Reading } from '../reading.js'

/** Reads a file that has one event on each line. One is made for each file. */
export interface SessionReader {
  format: string
  /** Whether the event shows that the file is in this format. */
  recognises(event: Fields): boolean
  /** Reads an event, and gives the id of its conversation, if it knows one. */
  read(event: Fields, reading: Reading): string | undefined
}

export function reportUnknownEvent(type: unknown, reading: Reading): void {
  reading.report(`it holds the event ${quote(type)}, which this version does not know`)
}
