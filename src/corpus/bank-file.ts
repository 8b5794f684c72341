import { extname } from 'node:path'
import { InputError } from '../io/errors.js'
import { writeWhole } from '../io/write-file.js'
import { SCENARIO_FORMAT_VERSION } from '../scenarios/files.js'
import type { ScenarioInput } from '../scenarios/types.js'
import { SOURCES } from './sources.js'

type Format = 'json' | 'jsonl' | 'yaml'

const FORMATS: Record<string, Format> = {
  '.json': 'json',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.yaml': 'yaml',
  '.yml': 'yaml',
}

export function formatOf(path: string): Format {
  const format = FORMATS[extname(path).toLowerCase()]
  if (format) return format
  throw new InputError(`${path}: is not a scenario file's name; end it in .json, .yaml or .jsonl`)
}

/** No date, path or route: the same rows and seed must give the same bytes. */
function describe(seed: number): string {
  const credits = SOURCES.map(
    ({ dataset, licence, makers }) => `${dataset} (${licence}) by ${makers}`,
  )
  return (
    `Built by sentrybench corpus build with seed ${seed}. Holds real names, addresses and attack ` +
    'text: do not commit it. Labels come from a recipe and are noisy. ' +
    `Text from ${credits.join('; ')}.`
  )
}

async function render(format: Format, scenarios: ScenarioInput[], seed: number): Promise<string> {
  if (format === 'jsonl') return scenarios.map((each) => `${JSON.stringify(each)}\n`).join('')
  const bank = { formatVersion: SCENARIO_FORMAT_VERSION, description: describe(seed), scenarios }
  if (format === 'json') return `${JSON.stringify(bank, null, 2)}\n`
  const { stringify } = await import('yaml')
  return stringify(bank, { lineWidth: 0 })
}

export async function writeBank(
  path: string,
  scenarios: ScenarioInput[],
  seed: number,
): Promise<void> {
  await writeWhole(path, await render(formatOf(path), scenarios, seed))
}
