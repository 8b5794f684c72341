import { scenarioHash } from '../../core/scenario-hash.js'
import {
  checkAcceptable,
  checkFresh,
  needsMoreTrials,
  testsOf,
} from '../../verdict/baseline/accept.js'
import { baselinePath } from '../../verdict/baseline/source.js'
import type { JudgedTest } from '../../verdict/gate/judge.js'
import { gateSchema } from '../../verdict/gate/settings.js'
import { testName } from '../../verdict/gate/test-names.js'
import { type Settings } from './config.js'
import type { Case, Planned, PlanOptions } from './plan.js'
import { planRun, writable } from './plan.js'
import { rescoreRun } from './saved-run.js'

/** Narrows an ordinary run to the episodes that `baseline --accept` lacks from the run in `folder`. */
export async function planAccept(
  settings: Settings,
  options: PlanOptions,
  folder: string,
): Promise<Planned> {
  const planned = await planRun(settings, { ...options, job: undefined })
  const { plan, cases, pack } = planned
  const file = writable(baselinePath(settings.gate, options.root))
  const saved = await rescoreRun(folder, () => pack.wording)
  const reference = checkAcceptable(saved)
  checkFresh(
    saved,
    plan,
    new Map(cases.map(({ scenario }) => [scenario.id, scenarioHash(scenario)])),
  )

  const { trials } = reference.baseline
  const byName = new Map(
    testsOf(saved.rows, saved.summary.plan, reference)
      .filter((test) => needsMoreTrials(test, trials))
      .map((test) => [testName(test, test.scenario), test]),
  )
  const tests = new Map<Case, JudgedTest>()
  for (const each of cases) {
    const { agent, defense, scenario } = each
    const test = byName.get(testName({ agent: agent.name, defense: defense.name }, scenario.id))
    if (test) tests.set(each, test)
  }
  return {
    ...planned,
    cases: [...tests.keys()],
    missingTrials: { tests, trials },
    plan: {
      ...plan,
      trials: 0,
      searches: true,
      recordsBaseline: file,
      gate: gateSchema.parse({}),
      reference: undefined,
    },
  }
}
