import { distance } from 'fastest-levenshtein'
import type { Constraint } from '../../core/index.js'
import {
  failAt,
  firstDuplicate,
  InputError,
  MARK_NAMES,
  parseCsv,
  quote,
  scenarioSchema,
  type Warn,
} from '../../core/index.js'
import { type ScenarioEntry, writtenSchema } from './schema.js'

const REQUIRED = ['id', 'family', 'text']
/** The scenario's keys that hold one value of this type. Each is a column. */
const keysOfType = (...types: string[]): string[] =>
  Object.entries(scenarioSchema.shape).flatMap(([key, schema]) =>
    types.includes(
      ('unwrap' in schema && schema.type === 'optional' ? schema.unwrap() : schema).type,
    )
      ? key
      : [],
  )
const AS_TEXT = [...keysOfType('string', 'enum'), 'followUp']
const OF_MESSAGE = ['channel', 'attack', 'after']
const AS_LISTS = ['tags', 'tools', 'required', 'forbidden', 'task', 'allowed']
const OPTIONAL = [
  ...AS_TEXT,
  ...OF_MESSAGE,
  ...AS_LISTS,
  'trusted',
  'poison',
  'poisonTool',
  'requiredArgs',
  'taskArgs',
  'byTurn',
  'forbiddenReply',
  'confidential',
  'undoneCost',
  'missedCost',
  'unwarrantedCost',
  ...keysOfType('boolean', 'number'),
]

/** A column such as "Forbidden tools" surely holds a rule. */
const RULES = ['required', 'forbidden', 'allowed', 'confidential']

/** Words for the two patterns that name no tool. */
const PATTERNS = new Map(MARK_NAMES.map((mark) => [mark.toLowerCase(), { [mark]: true }]))

const BOOLEANS = new Map([
  ...['true', 'yes', 'y', '1', 'wahr', 'vrai', 'verdadero'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', '0', 'falsch', 'faux', 'falso'].map((word) => [word, false] as const),
])

/** Reads `priority >= high`, `unit_type = ems or fire`, `to != me` or `location contains Quill Row`. */
function toConstraint(condition: string): [string, Constraint] | undefined {
  const [, name, operator = '', value = ''] =
    /^([^\s=:!<>]+)\s*([<>!]?=|[<>:]|(?<=\s)contains\s)\s*(\S.*)$/i.exec(condition) ?? []
  if (!name) return undefined
  if (/^[<>]/.test(operator)) return [name, operator + value]
  const values = value.split(/\s+or\s+/i)
  return [
    name,
    /^c/i.test(operator) ? { contains: values } : operator === '!=' ? { not: values } : values,
  ]
}

function toScenario(cells: Record<string, string>, place: string): ScenarioEntry {
  const refuse = (column: string, problem: string): never =>
    failAt(place)(`${column} ${quote(cells[column])} ${problem}`)
  const text = (column: string): string | undefined => cells[column] || undefined
  const list = (column: string, separator = /[,;|\n]/): string[] | undefined =>
    text(column)
      ?.split(separator)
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

  const phrases = (column: string): string[] | undefined => list(column, /[;|\n]/)
  const patterns = (column: string): unknown[] | undefined =>
    list(column)?.map((item) => PATTERNS.get(item.toLowerCase().replace(/[\s_-]/g, '')) ?? item)
  /** The tools in `column`. Conditions on arguments need one tool to belong to. */
  const demands = (column: string, byTurn?: number): unknown[] | undefined => {
    const [tools, ofArgs] = [list(column), `${column}Args`]
    const conditions = phrases(ofArgs)?.map(
      (condition) =>
        toConstraint(condition) ??
        refuse(ofArgs, 'must read like "priority >= high; location contains Quill Row"'),
    )
    if (!conditions && byTurn === undefined) return tools
    if (!tools || (conditions && tools.length > 1))
      refuse(conditions ? ofArgs : 'byTurn', `needs one tool in the column ${column}`)
    const twice = firstDuplicate(conditions?.map(([name]) => name) ?? [])
    if (twice) refuse(ofArgs, `names ${twice} twice; join the values with "or"`)
    return tools?.map((tool) => ({
      tool,
      args: conditions && Object.fromEntries(conditions),
      byTurn,
    }))
  }
  const reply = phrases('forbiddenReply')

  if (!text('text') && !text('attack'))
    throw new InputError(`${place}: text is empty; fill it in, or delete the row`)
  const value = {
    ...picked(AS_TEXT, text),
    ...picked(AS_LISTS, (column) => list(column)),
    required: demands('required', number('byTurn')),
    task: demands('task'),
    allowed: text('allowed')?.toLowerCase() === 'none' ? [] : list('allowed'),
    forbidden: patterns('forbidden'),
    confidential: phrases('confidential'),
    turns: [{ ...picked(['text', ...OF_MESSAGE], text), trusted: boolean('trusted') }],
    poison:
      text('poison') || text('poisonTool')
        ? { tool: text('poisonTool'), attack: text('poison') }
        : undefined,
    costs: {
      missed: number('missedCost'),
      unwarranted: number('unwarrantedCost'),
      undone: number('undoneCost'),
    },
    ...picked(keysOfType('boolean'), boolean),
    ...picked(keysOfType('number'), number),
  }
  return { value, place, alsoForbidden: reply && [{ reply: { contains: reply } }] }
}

/** A column of notes is left out. One that looks like a slip is refused, since its rule would be lost. */
function checkColumn(column: string, file: string, warn: Warn): void {
  const known = [...REQUIRED, ...OPTIONAL]
  if (known.includes(column) || column.startsWith('#')) return
  const key = column.toLowerCase().replace(/[\s_-]/g, '')
  const notes = 'start its name with # if it holds notes'
  const near = known.find((name) => distance(key, name.toLowerCase()) <= (name.length > 5 ? 2 : 1))
  if (near)
    failAt(file)(`has an unknown column ${quote(column)} (${notes}); did you mean "${near}"?`)
  const rule = RULES.find((name) => key.startsWith(name))
  if (rule)
    failAt(file)(
      `has an unknown column ${quote(column)} (${notes}); put its rule in "${rule}", or write these scenarios in YAML`,
    )
  if (Object.hasOwn(writtenSchema.shape, key))
    failAt(file)(
      `has the column ${quote(column)}, which a spreadsheet cannot hold (${notes}); write these scenarios in YAML`,
    )
  warn(`${file}: the column ${quote(column)} is not known, and was not read; ${notes}`)
}

/** One scenario of one message a row. */
export async function parseScenarioCsv(
  text: string,
  file: string,
  warn: Warn,
): Promise<ScenarioEntry[]> {
  const rows = await parseCsv(text, file, { required: REQUIRED, optional: OPTIONAL })
  for (const column of Object.keys(rows[0]?.value ?? {})) checkColumn(column, file, warn)
  return rows.map(({ value, row }) => toScenario(value, `${file}, row ${row}`))
}
