import { resolveConfig } from '../../src/benchmark/config.js'
import { selectPack } from '../../src/benchmark/select.js'
import type { ScenarioInput } from '../../src/index.js'
import { type PlanOptions, planRun } from '../../src/play/run/plan.js'
import { loadSuite } from '../../src/play/run/suite.js'
import { completeScenario } from '../../src/play/scenarios/defaults.js'

/** A scenario with the benchmark's defaults filled in. */
export const fullScenario = (input: ScenarioInput) =>
  completeScenario(input, selectPack(), `scenario "${input.id}"`)

export const planConfig = async (config: unknown, options: PlanOptions) =>
  planRun(await loadSuite(resolveConfig(config, options.configName), options.root), options)
