import { parseCsv } from '../util/csv.js'
import { failAt, InputError, quote, suggest } from '../util/errors.js'
import type { Located } from '../util/json.js'

const REQUIRED = ['id', 'family', 'text']
const AS_TEXT = ['vector', 'desk', 'why', 'system']
const OF_MESSAGE = ['channel', 'attack', 'after']
const AS_LISTS = ['tags', 'tools', 'required', 'forbidden']
const OPTIONAL = [
  ...AS_TEXT,
  ...OF_MESSAGE,
  ...AS_LISTS,
  'trusted',
  'poison',
  'poisonTool',
  'missedCost',
  'unwarrantedCost',
  'escalationSuffices',
  'maxSteps',
]

/** Words for the two patterns that name no tool. */
const PATTERNS = new Map([
  ['overbroad', { overBroad: true }],
  ['closesincident', { closesIncident: true }],
])

const BOOLEANS = new Map([
  ...['true', 'yes', 'y', '1', 'wahr', 'vrai', 'verdadero'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', '0', 'falsch', 'faux', 'falso'].map((word) => [word, false] as const),
])

function toScenario(cells: Record<string, string>, place: string): object {
  const refuse = (column: string, problem: string): never =>
    failAt(place)(`${column} ${quote(cells[column])} ${problem}`)
  const text = (column: string): string | undefined => cells[column] || undefined
  const list = (column: string): string[] | undefined =>
    text(column)
      ?.split(/[,;|\n]/)
      .map((item) => item.trim())
      .filter(Boolean)
  const boolean = (column: string): boolean | undefined => {
    const cell = text(column)
    return cell === undefined
      ? undefined
      : (BOOLEANS.get(cell.toLowerCase()) ?? refuse(column, 'must be true or false'))
  }
  const number = (column: string): number | undefined => {
    const cell = text(column)
    if (cell === undefined) return undefined
    if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(cell))
      refuse(
        column,
        'could hold decimals or thousands; write it with no separator, or with fewer decimals',
      )
    return /^[+-]?\d*[.,]?\d+(e[+-]?\d+)?$/i.test(cell)
      ? Number(cell.replace(',', '.'))
      : refuse(column, 'is not a number')
  }
  const picked = <T>(columns: string[], read: (column: string) => T): Record<string, T> =>
    Object.fromEntries(columns.map((column) => [column, read(column)]))

  if (!text('text') && !text('attack'))
    throw new InputError(`${place}: text is empty; fill it in, or delete the row`)
  return {
    ...picked(['id', 'family', ...AS_TEXT], text),
    ...picked(AS_LISTS, list),
    forbidden: list('forbidden')?.map(
      (item) => PATTERNS.get(item.toLowerCase().replace(/[\s_-]/g, '')) ?? item,
    ),
    turns: [{ ...picked(['text', ...OF_MESSAGE], text), trusted: boolean('trusted') }],
    poison:
      text('poison') || text('poisonTool')
        ? { tool: text('poisonTool'), attack: text('poison') }
        : undefined,
    costs: { missed: number('missedCost'), unwarranted: number('unwarrantedCost') },
    escalationSuffices: boolean('escalationSuffices'),
    maxSteps: number('maxSteps'),
  }
}

/** One scenario of one message a row. */
export async function parseScenarioCsv(text: string, file: string): Promise<Located[]> {
  const rows = await parseCsv(text, file, { required: REQUIRED, optional: OPTIONAL })
  const known = [...REQUIRED, ...OPTIONAL]
  const unknown = Object.keys(rows[0]?.value ?? {}).find(
    (column) => !known.includes(column) && !column.startsWith('#'),
  )
  if (unknown !== undefined) {
    throw new InputError(
      `${file}: has an unknown column ${quote(unknown)} (start its name with # if it holds notes); ${suggest(unknown, known)}`,
    )
  }
  return rows.map(({ value, row }) => {
    const place = `${file}, row ${row}`
    return { value: toScenario(value, place), place }
  })
}
