import { attempt } from 'es-toolkit'
import { firstDuplicate, InputError, messageOf, quote } from '../util/errors.js'
import { plural } from '../util/text.js'
import type { Located } from './json.js'

interface CsvRow extends Located {
  /** Trimmed cells by column: the caller's spelling of a name it gave, else the file's. */
  value: Record<string, string>
  /** Where the row starts, counted from 1. A quoted cell can span lines. */
  line: number
  /** The number that a spreadsheet shows beside it. */
  row: number
}

interface CsvColumns {
  /** The header is the first line that has all of these. */
  required: readonly string[]
  optional?: readonly string[]
}

type Parse = typeof import('csv-parse/sync').parse

interface Header {
  /** Counted from 0. */
  index: number
  delimiter: string
  names: string[]
}

const DELIMITERS = [',', ';', '\t', '|']
const MAX_TITLE_LINES = 50

/** `Medical help`, `medical_help` and `medicalHelp` are one column. */
const keyOf = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '')

function cellsOf(parse: Parse, line: string, delimiter: string): string[] {
  // A title may hold any punctuation, and so may not parse.
  return attempt(() => parse(line, { delimiter, trim: true }))[1]?.[0] ?? []
}

/** Knowing the columns settles both the delimiter and how many lines of title come first. */
function findHeader(
  parse: Parse,
  lines: string[],
  file: string,
  wanted: readonly string[],
): Header {
  let nearest = { index: 0, missing: wanted }
  for (const [index, line] of lines.slice(0, MAX_TITLE_LINES + 1).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = cellsOf(parse, line, delimiter).map((name) => name.trim())
      const keys = new Set(names.map(keyOf))
      const missing = wanted.filter((name) => !keys.has(keyOf(name)))
      if (missing.length === 0) return { index, delimiter, names }
      if (missing.length < nearest.missing.length) nearest = { index, missing }
    }
  }
  const missing = nearest.missing.map(quote).join(', ')
  throw new InputError(
    nearest.missing.length === wanted.length
      ? `${file}: has no header row; add one that names the columns ${missing}`
      : `${file}, line ${nearest.index + 1}: the header lacks ${missing}; add or rename a column`,
  )
}

function readRecords(
  parse: Parse,
  lines: string[],
  { index, delimiter }: Header,
  file: string,
): { cells: string[]; line: number }[] {
  const records: { cells: string[]; line: number }[] = []
  // The parser counts to where a record ends; people look for where it starts.
  let line = index + 2
  try {
    parse(lines.slice(index + 1).join('\n'), {
      delimiter,
      trim: true,
      relax_column_count: true,
      on_record: (cells, context) => {
        records.push({ cells: cells.map((cell) => cell.trim()), line })
        line = index + 2 + context.lines
        return null
      },
    })
  } catch (error) {
    const cause = messageOf(error).split(':', 1)[0]?.toLowerCase()
    throw new InputError(
      `${file}, line ${line}: is not valid CSV (${cause}); ` +
        'put the whole cell in double quotes, and double each quote inside it',
    )
  }
  return records
}

/** The rows under the header, without blank ones. `text` comes from `readText`. */
export async function parseCsv(
  text: string,
  file: string,
  { required, optional = [] }: CsvColumns,
): Promise<CsvRow[]> {
  const { parse } = await import('csv-parse/sync')
  const lines = text.split('\n')
  const header = findHeader(parse, lines, file, required)
  const spellings = new Map([...required, ...optional].map((name) => [keyOf(name), name]))
  const names = header.names.map((name) => spellings.get(keyOf(name)) ?? name)
  const twice = firstDuplicate(names.filter(Boolean))
  if (twice) {
    throw new InputError(
      `${file}, line ${header.index + 1}: two columns are named ${quote(twice)}; remove one`,
    )
  }
  const width = names.findLastIndex(Boolean) + 1
  const isHeader = (cells: string[]): boolean =>
    names.every((name, column) => keyOf(name) === keyOf(cells[column] ?? ''))

  return readRecords(parse, lines, header, file)
    .map((record, index) => ({ ...record, row: header.index + 2 + index }))
    .filter(({ cells }) => cells.some(Boolean) && !isHeader(cells))
    .map(({ cells, line, row }) => {
      const place = `${file}, line ${line}`
      // Either way the cells may have slid into the wrong columns.
      if (cells.length < width || cells.slice(width).some(Boolean)) {
        throw new InputError(
          `${place}: has ${plural(cells.length, 'cell')} where the header has ${width}; ` +
            `give each column a cell, and quote any that holds ${quote(header.delimiter)} or a line break`,
        )
      }
      // A column without a name is a margin or an exported row number.
      const entries = names.flatMap((name, column) => (name ? [[name, cells[column] ?? '']] : []))
      return { value: Object.fromEntries(entries) as Record<string, string>, place, line, row }
    })
}
