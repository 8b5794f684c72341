import { distFile } from '../core/files/dist-file.js'
import type { Tool } from '../core/tool.js'
import { InputError } from '../core/util/errors.js'
import type { Located } from '../core/util/json.js'
import { readScenarioFile } from '../play/scenarios/files.js'

/** The bundled scenarios. People read them as YAML in fixtures/, which the build compiles to this file. */
export async function readBank(tools: readonly Tool[]): Promise<Located[]> {
  const entries = await readScenarioFile(distFile('bank.json'), 'the bundled bank')
  const text = JSON.stringify(entries)
  if (tools.some(({ name }) => text.includes(`"tool":"${name}"`))) return entries
  throw new InputError(
    'scenarios: the bundled bank is for the six public-safety tools, and tools holds none of them; name your own scenario files',
  )
}
