import { extname } from 'node:path'
import { z } from 'zod'
import { InputError } from '../io/errors.js'
import { type Located, parseJson, parseJsonLines } from '../io/json.js'
import { readText } from '../io/read-text.js'
import { closedObject, formatVersion, isRecord, validate } from '../io/validate.js'
import { parseYaml } from '../io/yaml.js'

export const SCENARIO_FORMAT_VERSION = 1

const documentSchema = closedObject({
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
  return validate(documentSchema, document, file).scenarios
}

async function parseFile(text: string, extension: string, file: string): Promise<Located[]> {
  const numbered = (documents: unknown[]): Located[] =>
    documents
      .flatMap((document) => entriesOf(document, file))
      .map((value, index) => ({ value, place: `${file}, scenario ${index + 1}` }))
  switch (extension) {
    case '.json':
      return numbered(text.trim() === '' ? [] : [parseJson(text, file)])
    case '.jsonl':
    case '.ndjson':
      return parseJsonLines(text, file)
    case '.yaml':
    case '.yml':
      return numbered(await parseYaml(text, file))
    default:
      throw new InputError(`${file}: is not a scenario file; use .yaml, .json or .jsonl`)
  }
}

/** The unchecked scenarios in a file. `file` is how messages name it. */
export async function readScenarioFile(path: string, file: string): Promise<Located[]> {
  const entries = await parseFile(await readText(path, file), extname(path).toLowerCase(), file)
  if (entries.length === 0) {
    throw new InputError(`${file}: holds no scenarios; add one, or take the file out of the config`)
  }
  return entries
}
