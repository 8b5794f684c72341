import { z } from 'zod'
import { variantSchema } from '../defenses/define.js'
import { type CellName, cellKey } from './figures/cell.js'
import { historyOf, type Result } from './gate/baseline/format.js'
import { referenceSchema } from './gate/baseline/source.js'
import type { Rule } from './gate/scenario-rule.js'
import { gateSchema, limitsFor } from './gate/settings.js'

/** What a run set out to do, and what it is judged by. With its ledgers, this gives its summary. */
export const planSchema = z.object({
  agents: z.array(z.object({ name: z.string(), description: z.string().optional() })),
  defenses: z.array(z.string()),
  variants: z.array(variantSchema.extend({ defense: z.string() })),
  scenarios: z.int(),
  /** The size of the bank, when `scenarios` is a sample of it. */
  sampledFrom: z.int().optional(),
  trials: z.int(),
  seed: z.int(),
  pack: z.string().optional(),
  versions: z.record(z.string(), z.int()),
  /** The config names no versions, and the run is not on the newest. */
  canUpgrade: z.boolean().optional(),
  recordingsDir: z.string(),
  gate: gateSchema,
  reference: referenceSchema.optional(),
  /** Set in a run of `sentrybench attack`, where failures are what is looked for. */
  searches: z.boolean().optional(),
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

export function testCount({ agents, defenses, scenarios }: RunPlan): number {
  return agents.length * defenses.length * scenarios
}

/** A function that gives the rule for each test of the plan. */
export function rulesOf(plan: RunPlan): (cell: CellName, id: string, hash: string) => Rule {
  const { gate, reference, recordsBaseline } = plan
  const results = new Map<string, Map<string, Result>>(
    reference?.baseline.cells.map((cell) => [
      cellKey(cell),
      new Map(cell.results.map((result) => [result.id, result])),
    ]),
  )
  const named = new Set(gate.mustPass)
  return (cell, id, hash) => {
    const result = results.get(cellKey(cell))?.get(id)
    // An edited scenario is a new one: the old results say nothing of it.
    const history = result?.hash === hash ? historyOf(result) : undefined
    const isLenient = reference
      ? history !== undefined
      : recordsBaseline !== undefined || plan.searches === true || limitsFor(gate, cell).length > 0
    return {
      mustPass: named.has(id) || !isLenient,
      history,
      exact: gate.exact,
      tests: testCount(plan),
    }
  }
}
