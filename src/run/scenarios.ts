import { z } from 'zod'
import { selectPack } from '../packs/select.js'
import type { Scenario } from '../record/scenario.js'
import type { ScenarioInput } from '../record/scenario-input.js'
import type { Tool } from '../record/tool.js'
import type { VersionPin } from '../record/versions.js'
import { versionSchema, versionsSchema } from '../record/versions.js'
import { completeScenario } from '../scenarios/defaults.js'
import { BUNDLED, readScenarios, type ScenarioSource } from '../scenarios/load.js'
import { toolSchema } from '../tools/define.js'
import { InputError, quote } from '../util/errors.js'
import { closedObject, validate } from '../util/validate.js'

interface LoadOptions {
  /** What relative paths start from. Default: the working directory. */
  root?: string
  /** The tools that the scenarios name. Default: the six mocks. */
  tools?: readonly Tool[]
  versions?: VersionPin
  bankVersion?: 2
}

const optionsSchema = closedObject({
  root: z.string().default(() => process.cwd()),
  tools: z.array(toolSchema).optional(),
  versions: versionsSchema,
  bankVersion: versionSchema.optional(),
})

/** Loads and checks scenarios. With no source, it loads the bundled bank. */
export async function loadScenarios(
  sources: ScenarioSource | readonly ScenarioSource[] = BUNDLED,
  options: LoadOptions = {},
): Promise<Scenario[]> {
  const { root, tools } = validate(optionsSchema, options, 'loadScenarios()')
  const listed = [sources].flat()
  if (listed.length === 0)
    throw new InputError(`loadScenarios(): the list is empty; name a file, or "${BUNDLED}"`)
  return readScenarios(listed, root, selectPack(tools, listed))
}

/** Checks a scenario and fills in what its family implies. */
export function defineScenario(input: ScenarioInput): Scenario {
  return completeScenario(input, selectPack(), `scenario ${quote(input?.id)}`)
}
