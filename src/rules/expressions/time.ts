import { quote } from '../../core/index.js'

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/

/** JavaScript would take 31 February for a day in March. */
const isInCalendar = (day: string): boolean => new Date(day).getUTCDate() === Number(day.slice(-2))

/** A date, or a time in ISO 8601. With no zone it is in UTC. Undefined for anything else. */
export function toDate(text: string): Date | undefined {
  const [, day, time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? []
  if (!day || !isInCalendar(day)) return undefined
  const date = new Date(`${day}T${time}${zone}`)
  return Number.isNaN(date.getTime()) ? undefined : date
}

/** So many seconds since 1970 reach the year 5138, and so many milliseconds only 1973. */
const MAX_SECONDS = 1e11

function fromEpoch(count: number): Date {
  const size = Math.abs(count)
  if (size < MAX_SECONDS) return new Date(count * 1000)
  if (size < MAX_SECONDS * 1000) return new Date(count)
  throw new Error(`${count} is no time in seconds or milliseconds since 1970`)
}

export function timestampInUtc(value: unknown): Date {
  if (value instanceof Date) return value
  if (typeof value === 'number' || typeof value === 'bigint') return fromEpoch(Number(value))
  const date = typeof value === 'string' && toDate(value)
  if (!date) throw new Error(`${quote(value)} is no date or time in ISO 8601`)
  return date
}
