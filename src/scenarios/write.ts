import type { ScenarioInput } from '../record/scenario-input.js'
import { writeAtomic } from '../util/write-file.js'
import { formatOf, SCENARIO_FORMAT_VERSION } from './files.js'

async function render(
  path: string,
  scenarios: ScenarioInput[],
  description: string,
): Promise<string> {
  const format = formatOf(path)
  if (format === 'jsonl') return scenarios.map((each) => `${JSON.stringify(each)}\n`).join('')
  const bank = { formatVersion: SCENARIO_FORMAT_VERSION, description, scenarios }
  if (format === 'json') return `${JSON.stringify(bank, null, 2)}\n`
  const { stringify } = await import('yaml')
  return stringify(bank, { lineWidth: 0, aliasDuplicateObjects: false })
}

/** In the format that the name asks for. JSON Lines has no room for the description. */
export async function writeScenarioFile(
  path: string,
  scenarios: ScenarioInput[],
  description: string,
): Promise<void> {
  writeAtomic(
    path,
    await render(path, JSON.parse(JSON.stringify(scenarios)) as ScenarioInput[], description),
  )
}
