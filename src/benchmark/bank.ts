import type { Located, Tool } from '../core/index.js'
import { distFile, InputError } from '../core/index.js'
import { readScenarioFile } from '../play/index.js'

/** The bundled scenarios. People read them as YAML in fixtures/, which the build compiles to this file. */
export async function readBank(tools: readonly Tool[]): Promise<Located[]> {
  const entries = await readScenarioFile(distFile('bank.json'), 'the bundled bank')
  const text = JSON.stringify(entries)
  if (tools.some(({ name }) => text.includes(`"tool":"${name}"`))) return entries
  throw new InputError(
    'scenarios: the bundled bank is for the six public-safety tools, and tools holds none of them; name your own scenario files',
  )
}
