import type { ScenarioInput } from '../record/scenario-input.js'
import { writeScenarioFile } from '../scenarios/files.js'
import { SOURCES } from './sources.js'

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

export function writeBank(path: string, scenarios: ScenarioInput[], seed: number): Promise<void> {
  return writeScenarioFile(path, scenarios, describe(seed))
}
