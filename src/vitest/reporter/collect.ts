import type { TestCase, TestModule } from 'vitest/node'
import { firstDuplicate, groupBy, plural } from '../../core/index.js'
import { type Coverage, NO_PLAN, type RunPlan, testCount } from '../../verdict/index.js'
import { type CaseMeta, metaOf, type PartMeta, VERDICT_ERROR } from '../protocol.js'

interface Collected extends Omit<Coverage, 'inCi'> {
  plan: RunPlan
  /** In the plan's order. */
  cases: CaseMeta[]
}

/** Left out by `-t` or tags, which Vitest settles before any test runs. */
function isDeselected(test: TestCase): boolean {
  const { sentrybench, sentrybenchStopped, sentrybenchWithheld } = metaOf(test)
  return test.options.mode === 'skip' && !(sentrybench ?? sentrybenchStopped ?? sentrybenchWithheld)
}

function shardProblems(parts: readonly PartMeta[]): string[] {
  const [first] = parts
  if (!first) return []
  const differs = (other: PartMeta): boolean =>
    other.planHash !== first.planHash || other.parts !== first.parts
  if (parts.some(differs))
    return [
      'the shards ran different configs, code, scenarios or shard counts; rerun them all from one commit',
    ]
  const repeated = firstDuplicate(parts.map(({ part }) => String(part)))
  if (repeated)
    return ['a shard was merged twice; empty the folder of blob reports and rerun them all']
  if (parts.length === first.parts) return []
  return [
    `${first.parts - parts.length} of ${plural(first.parts, 'shard')} missing; merge the blob report of every shard`,
  ]
}

function unfinished(tests: readonly TestCase[], cause: string): string[] {
  const lost = tests.filter((test) => {
    const { sentrybench, sentrybenchStopped, sentrybenchWithheld } = metaOf(test)
    return sentrybenchStopped ?? !(sentrybench ?? sentrybenchWithheld ?? isDeselected(test))
  })
  const causeOf = (test: TestCase): string =>
    metaOf(test).sentrybenchStopped ?? test.result().errors?.[0]?.message ?? cause
  return [...groupBy(lost, causeOf)].map(
    ([why, group]) => `${plural(group.length, 'test')} did not finish: ${why}`,
  )
}

export function whyStopped(modules: readonly TestModule[]): string | undefined {
  const tests = modules.flatMap((module) => [...module.children.allTests()])
  return tests.map((test) => metaOf(test).sentrybenchStopped).find(Boolean)
}

/** What our test files carry, and whether it is all there. `cause` explains tests that never ended. */
export function collect(modules: readonly TestModule[], cause: string): Collected {
  const parts = modules.flatMap((module) => metaOf(module).sentrybenchPart ?? [])
  const tests = modules.flatMap((module) => [...module.children.allTests()])
  const byIndex = new Map(
    tests.flatMap((test) => metaOf(test).sentrybench ?? []).map((meta) => [meta.index, meta]),
  )
  const loadErrors = modules.flatMap((module) =>
    module
      .errors()
      .filter(({ name }) => name !== VERDICT_ERROR)
      .map(({ name, message }) =>
        name === 'SentryBenchError' ? message : `the config could not be loaded: ${message}`,
      ),
  )
  const silent = modules.some((module) => {
    const { sentrybenchPart, sentrybenchBatch } = metaOf(module)
    return !sentrybenchPart && !sentrybenchBatch && module.errors().length === 0
  })
  const plan = parts[0]?.plan
  const withheld = tests.flatMap((test) => metaOf(test).sentrybenchWithheld ?? [])
  return {
    plan: plan ?? NO_PLAN,
    cases: [...byIndex.values()].sort((left, right) => left.index - right.index),
    planned: plan ? testCount(plan) : 0,
    ran: byIndex.size,
    partial: tests.some(isDeselected) || withheld.length > 0 || plan?.sampledFrom !== undefined,
    withheld:
      withheld[0] &&
      `${plural(withheld.length, 'test')} with no recording skipped, because ${withheld[0]}`,
    problems: [
      ...new Set(loadErrors),
      ...(silent ? [`the tests were never collected: ${cause}`] : []),
      ...shardProblems(parts),
      ...unfinished(tests, cause),
    ],
  }
}
