import { difference } from 'es-toolkit'
import { z } from 'zod'
import { namesOf, type Result, ruleHash, ruleSchema, savedToolSchema } from '../../core/index.js'
import { variantSchema } from '../../defenses/index.js'
import { hashesOf, renamerFor } from '../baseline/renamed-rules.js'
import { referenceSchema } from '../baseline/source.js'
import { historyOf } from '../baseline/tally.js'
import { type CellName, cellKey } from '../figures/cell.js'
import { confirmationsFor, type Evidence } from './confirm.js'
import { costSettingsSchema } from './enforcement.js'
import type { TestPolicy } from './scenario-rule.js'
import { gateSchema, limitsFor } from './settings.js'

/** What a run set out to do, and what it is judged by. With its ledgers, this gives its summary. */
export const planSchema = z.object({
  agents: z.array(z.object({ name: z.string(), description: z.string().optional() })),
  defenses: z.array(z.string()),
  variants: z.array(variantSchema.extend({ defense: z.string() })),
  scenarios: z.int(),
  /** They are the bundled ones, which are public. */
  bundledBank: z.boolean().optional(),
  /** The size of the bank, when `scenarios` is a sample of it. */
  sampledFrom: z.int().optional(),
  trials: z.int(),
  seed: z.int(),
  pack: z.string().optional(),
  tools: z.array(savedToolSchema).optional(),
  rules: z.array(ruleSchema).optional(),
  versions: z.record(z.string(), z.int()),
  recordingsDir: z.string(),
  gate: gateSchema,
  reference: referenceSchema.optional(),
  /** No config file was found, so the reference agent ran. */
  noConfig: z.boolean().optional(),
  /** Things in the scenario files that load, but look like mistakes. */
  warnings: z.array(z.string()).optional(),
  /** A hash of the config and the code that it imports, which tells whether a saved run is stale. */
  sources: z.string().optional(),
  costSettings: costSettingsSchema.optional(),
  /** Set in a run of `sentrybench baseline`: the file that it will write. */
  recordsBaseline: z.string().optional(),
})
export type RunPlan = z.output<typeof planSchema>

/** How much of the plan was carried out. */
export const coverageSchema = z.object({
  planned: z.int(),
  ran: z.int(),
  /** The user narrowed the run on purpose. */
  partial: z.boolean(),
  /** Says which tests were skipped so as to make no live request. */
  withheld: z.string().optional(),
  /** What else kept tests from running: a wrong config, a crash, a missing shard. */
  problems: z.array(z.string()),
  inCi: z.boolean(),
})
export type Coverage = z.output<typeof coverageSchema>

/** Stands in when the config never loaded, so that the run still ends in a summary. */
export const NO_PLAN: RunPlan = {
  agents: [],
  defenses: [],
  variants: [],
  scenarios: 0,
  trials: 0,
  seed: 0,
  versions: {},
  recordingsDir: '',
  gate: gateSchema.parse({}),
}

export function cellsOf({ agents, defenses }: RunPlan): CellName[] {
  return agents.flatMap(({ name }) => defenses.map((defense) => ({ agent: name, defense })))
}

/** Whether it counts in the figures. Reruns and extra trials were chosen for failing. */
export function isPlanned(
  { trial, rerun }: { trial: number; rerun?: number },
  trials: number,
): boolean {
  return !rerun && trial <= trials
}

/** How many drift tests chance has to work with. Bursts look like a drift, so they call for far more caution. */
export const driftComparisons = (plan: RunPlan): number =>
  cellsOf(plan).length * (plan.reference?.baseline.bursts ? 100 : 1)

export function testCount({ agents, defenses, scenarios }: RunPlan): number {
  return agents.length * defenses.length * scenarios
}

/** What the confirming rule needs to know about the plan's baseline. */
export function evidenceOf({ reference, trials }: RunPlan): Evidence {
  if (!reference) return { histories: [], trials }
  const { baseline } = reference
  const histories = baseline.cells.flatMap(({ results }) => results.map(historyOf))
  return { histories, trials: baseline.trials, bursts: baseline.bursts }
}

export type ByTest<Value> = (cell: CellName, id: string, hash: string) => Value

/** A function that finds a test's entry in the baseline. A renamed scenario has one; an edited one has none. */
export function resultsOf({ reference, rules }: RunPlan): ByTest<Result | undefined> {
  const withTodaysNames = renamerFor(reference?.baseline.rules, hashesOf(rules))
  const cells = new Map(
    reference?.baseline.cells.map((cell) => [
      cellKey(cell),
      {
        byId: new Map(cell.results.map((result) => [result.id, result])),
        byHash: new Map(cell.results.map((result) => [result.hash, result])),
      },
    ]),
  )
  return (cell, id, hash) => {
    const { byId, byHash } = cells.get(cellKey(cell)) ?? {}
    const sameId = byId?.get(id)
    const entry = sameId?.hash === hash ? sameId : byHash?.get(hash)
    return entry && withTodaysNames(entry)
  }
}

/** The cells that may be the baseline's under a new name: it lacks them, and has some that are gone. */
function renamedCells(plan: RunPlan): Set<string> {
  const now = cellsOf(plan).map(cellKey)
  const before = plan.reference?.baseline.cells.map(cellKey) ?? []
  const isAnyGone = difference(before, now).length > 0
  return new Set(isAnyGone ? difference(now, before) : [])
}

/** A function that gives the rule for each test of the plan. */
export function policiesOf(plan: RunPlan): ByTest<TestPolicy> {
  const { gate, reference, recordsBaseline } = plan
  const resultFor = resultsOf(plan)
  const confirmationFor = confirmationsFor(evidenceOf(plan), testCount(plan))
  const renamed = renamedCells(plan)
  const named = new Set(gate.mustPass)
  const known = Object.values(reference?.baseline.rules ?? {})
  const newRules = namesOf((plan.rules ?? []).filter((rule) => !known.includes(ruleHash(rule))))
  return (cell, id, hash) => {
    const result = resultFor(cell, id, hash)
    const history = result && historyOf(result)
    // A test may fail only where something else can judge it: its history, or a limit.
    const mayFail = reference
      ? history !== undefined || renamed.has(cellKey(cell))
      : recordsBaseline !== undefined || limitsFor(gate, cell).length > 0
    return {
      mustPass: named.has(id) || !mayFail,
      history,
      exact: gate.exact,
      newRules,
      confirmationFor,
    }
  }
}
