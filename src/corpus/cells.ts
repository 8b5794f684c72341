import { z } from 'zod'
import { quote } from '../util/errors.js'

/** One spelling whichever way the text arrived, so that files and downloads give the same bank. */
export const textCell = z
  .string()
  .nullable()
  .transform((text) => (text ?? '').replace(/\r\n?/g, '\n').normalize('NFC').trim())

/** Parquet gives a BigInt, the rows API a number, and spreadsheets `1.0`, `1,0` or `TRUE`. */
function toCode(value: unknown): unknown {
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value)
  if (typeof value !== 'string') return value
  const text = value.trim().toLowerCase()
  if (text === 'true' || text === 'false') return Number(text === 'true')
  return /^\d+([.,]0+)?(e\+?0+)?$/.test(text) ? Number.parseInt(text, 10) : value
}

export function codeCell(...codes: number[]): z.ZodType<number> {
  const error = ({ input }: { input: unknown }): string =>
    input === undefined ? 'is missing' : `must be ${codes.join(' or ')}, not ${quote(input)}`
  return z.preprocess(toCode, z.literal(codes, { error }))
}

export const flagCell = codeCell(0, 1).transform((code) => code === 1)

/** A role may be any word, so a retyped `User:` would silently become someone else. */
export const wordCell = z
  .string()
  .normalize('NFKC')
  .toLowerCase()
  .overwrite((word) => word.replace(/^\s+|[\s.:]+$/g, ''))
