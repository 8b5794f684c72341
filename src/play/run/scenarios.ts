import { z } from 'zod'
import type { Rule, Scenario, Tool, VersionPin } from '../../core/index.js'
import {
  closedObject,
  InputError,
  quote,
  toolSchema,
  validate,
  versionSchema,
  versionsSchema,
} from '../../core/index.js'
import type { RuleSource, ScenarioInput } from '../../rules/index.js'
import { readRules, ruleSourcesSchema, withRules, withTools } from '../../rules/index.js'
import { BUNDLED, readScenarios, type ScenarioSource, type SelectPack } from '../scenarios/load.js'
import { parseWritten } from '../scenarios/schema.js'

export interface LoadOptions {
  /** What relative paths start from. Default: the working directory. */
  root?: string
  /** The tools that the scenarios name. Default: the six mocks. */
  tools?: readonly Tool[]
  /** The rules that they will be held to. With some, a scenario need forbid nothing itself. */
  rules?: RuleSource | readonly RuleSource[]
  versions?: VersionPin
  bankVersion?: 2
}

const optionsSchema = closedObject({
  root: z.string().default(() => process.cwd()),
  tools: z.array(toolSchema).optional(),
  rules: ruleSourcesSchema.default([]),
  versions: versionsSchema,
  bankVersion: versionSchema.optional(),
})

export async function loadScenariosWith(
  sources: ScenarioSource | readonly ScenarioSource[],
  options: LoadOptions,
  selectPack: SelectPack,
): Promise<Scenario[]> {
  const { root, tools, rules } = validate(optionsSchema, options, 'loadScenarios()')
  const listed = [sources].flat()
  if (listed.length === 0)
    throw new InputError(`loadScenarios(): the list is empty; name a file, or "${BUNDLED}"`)
  return readScenarios(listed, root, await withRules(selectPack(tools, listed), rules, root))
}

/** Loads rules, for `enforce` or `toFollowRules`. With `tools`, it checks their names and arguments. */
export async function loadRules(
  sources: RuleSource | readonly RuleSource[],
  options: Pick<LoadOptions, 'root' | 'tools'> = {},
): Promise<Rule[]> {
  const { root, tools } = validate(
    optionsSchema.pick({ root: true, tools: true }),
    options,
    'loadRules()',
  )
  const listed = validate(ruleSourcesSchema, sources, 'loadRules(): sources')
  if (listed.length === 0) throw new InputError('loadRules(): the list is empty; name a file')
  const rules = await readRules(listed, root, tools)
  return tools ? rules.map((rule) => withTools(rule, tools)) : rules
}

/** Checks a scenario's keys and values. What it leaves out is filled in when it is loaded, since that depends on the tools. */
export function defineScenario(input: ScenarioInput): ScenarioInput {
  // One that extends another is whole only once both are loaded.
  if (!input?.extends) parseWritten(input, `scenario ${quote(input?.id)}`)
  return input
}
