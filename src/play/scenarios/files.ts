import { extname } from 'node:path'
import { isNull, omitBy } from 'es-toolkit'
import { z } from 'zod'
import {
  checkCount,
  closedObject,
  formatVersion,
  InputError,
  isRecord,
  LIMITS,
  parseJsonLines,
  readDocuments,
  readLimited,
  validate,
  type Warn,
  warnOnConsole,
  writeAtomic,
} from '../../core/index.js'
import type { ScenarioInput } from '../../rules/index.js'
import { parseScenarioCsv } from './csv.js'
import { type ScenarioEntry } from './schema.js'

export const SCENARIO_FORMAT_VERSION = 1

export const documentSchema = closedObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(SCENARIO_FORMAT_VERSION).optional(),
  description: z.string().optional(),
  scenarios: z.array(z.unknown()),
})

/** A document is a list of scenarios, a list under `scenarios`, or one scenario. */
function entriesOf(document: unknown, file: string): unknown[] {
  if (document === null || document === undefined) return []
  if (Array.isArray(document)) return document
  if (isRecord(document) && ('id' in document || 'family' in document)) return [document]
  return validate(documentSchema, isRecord(document) ? omitBy(document, isNull) : document, file)
    .scenarios
}

const FORMATS = new Map<string, 'json' | 'jsonl' | 'yaml'>([
  ['.json', 'json'],
  ['.jsonl', 'jsonl'],
  ['.ndjson', 'jsonl'],
  ['.yaml', 'yaml'],
  ['.yml', 'yaml'],
])

export function formatOf(path: string, file = path): 'json' | 'jsonl' | 'yaml' {
  const format = FORMATS.get(extname(path).toLowerCase())
  if (format) return format
  throw new InputError(
    `${file}: is not a scenario file's name; end it in .json, .yaml or .jsonl${file === path ? '' : ', or save it as .csv'}`,
  )
}

async function parseFile(path: string, file: string, warn: Warn): Promise<ScenarioEntry[]> {
  const format = /\.[ct]sv$/i.test(path) ? 'csv' : formatOf(path, file)
  if (format === 'csv' || format === 'jsonl') {
    const text = await readLimited(path, file, false)
    checkCount(text, /\n/g, LIMITS.scenarioFileLines, 'line', file)
    return format === 'csv' ? parseScenarioCsv(text, file, warn) : parseJsonLines(text, file)
  }
  return (await readDocuments(path, file, format === 'yaml'))
    .flatMap((document) => entriesOf(document, file))
    .map((value, index) => ({ value, place: `${file}, scenario ${index + 1}` }))
}

/** The unchecked scenarios in a file. `file` is how messages name it. */
export async function readScenarioFile(
  path: string,
  file: string,
  warn = warnOnConsole,
): Promise<ScenarioEntry[]> {
  const entries = await parseFile(path, file, warn)
  if (entries.length === 0) {
    throw new InputError(`${file}: holds no scenarios; add one, or take the file out of the config`)
  }
  return entries
}

/** Each item of a history, each pattern and each answer takes one line. `keys` lead from the scenario to the value. */
function isOnOneLine([key, ...inner]: string[], isValueOfKey: boolean): boolean {
  if (key === undefined) return false
  if (key === 'tags' || !isValueOfKey) return true
  return inner.length > (key === 'results' ? 1 : 0)
}

export async function renderScenarios(
  path: string,
  scenarios: object[],
  description?: string,
): Promise<string> {
  const format = formatOf(path)
  if (format === 'jsonl') return scenarios.map((each) => `${JSON.stringify(each)}\n`).join('')
  const bank = { formatVersion: SCENARIO_FORMAT_VERSION, description, scenarios }
  if (format === 'json') return `${JSON.stringify(bank, null, 2)}\n`
  const { Document, isCollection, isPair, isScalar, visit } = await import('yaml')
  const document = new Document(bank, { aliasDuplicateObjects: false })
  visit(document, (_, node, path) => {
    const keys = path.filter(isPair).map(({ key }) => String(key))
    if (isCollection(node))
      node.flow = node.items.length === 0 || isOnOneLine(keys.slice(1), isPair(path.at(-1)))
    const isInFlow = path.some((parent) => isCollection(parent) && parent.flow)
    if (isInFlow && isScalar(node) && /\n/.test(String(node.value))) node.type = 'QUOTE_DOUBLE'
  })
  return document.toString({ lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity })
}

/** In the format that the name asks for. JSON Lines has no room for the description. */
export async function writeScenarioFile(
  path: string,
  scenarios: ScenarioInput[],
  description: string,
): Promise<void> {
  writeAtomic(
    path,
    await renderScenarios(
      path,
      JSON.parse(JSON.stringify(scenarios)) as ScenarioInput[],
      description,
    ),
  )
}
