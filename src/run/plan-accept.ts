import { scenarioHash } from '../record/scenario-hash.js'
import {
  checkAcceptable,
  checkFresh,
  lacksEpisodes,
  testsOf,
} from '../results/gate/baseline/accept.js'
import type { JudgedTest } from '../results/gate/judge.js'
import { gateSchema } from '../results/gate/settings.js'
import { testName } from '../results/test-names.js'
import type { Case, Planned } from './plan.js'
import { rescoreRun } from './saved-run.js'

/** Narrows an ordinary run to the episodes that `baseline --accept` lacks from the run in `folder`. */
export async function planAccept(planned: Planned, folder: string, file: string): Promise<Planned> {
  const { plan, cases } = planned
  const saved = await rescoreRun(folder)
  const reference = checkAcceptable(saved)
  checkFresh(
    saved,
    plan,
    new Map(cases.map(({ scenario }) => [scenario.id, scenarioHash(scenario)])),
  )

  const { trials } = reference.baseline
  const byName = new Map(
    testsOf(saved.rows, saved.summary.plan, reference)
      .filter((test) => lacksEpisodes(test, trials))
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
    lacking: { tests, trials },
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
