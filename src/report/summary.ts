import { type Finding, type Verdict, verdictOf } from '../gate/finding.js'
import { type Coverage, judge } from '../gate/judge.js'
import { type Gate, type Limits, limitsOf } from '../gate/settings.js'
import { type Requests, type Row, totalRequests } from '../scoring/row.js'
import { type Cell, type CellName, splitIntoCells, summariseCell } from '../stats/cell.js'
import { type Dominance, findDominance } from '../stats/frontier.js'
import { type HarmChange, splitHarmChanges } from '../stats/harm-split.js'
import { VERSIONS, type Versions } from '../versions.js'

export const SUMMARY_FORMAT_VERSION = 1

/** What a run set out to do, as plain JSON. */
export interface RunPlan {
  agents: { name: string; description?: string }[]
  defenses: string[]
  scenarios: number
  /** The size of the bank, when `scenarios` is a sample of it. */
  sampledFrom?: number
  trials: number
  seed: number
  versions: Versions
  recordingsDir: string
  gate: Gate
}

/** Stands in when the config never loaded, so that the run still ends in a summary. */
export const NO_PLAN: RunPlan = {
  agents: [],
  defenses: [],
  scenarios: 0,
  trials: 0,
  seed: 0,
  versions: VERSIONS,
  recordingsDir: '',
  gate: { allowPartial: false },
}

/** The contents of summary.json. */
export interface Summary extends Omit<RunPlan, 'gate'> {
  formatVersion: typeof SUMMARY_FORMAT_VERSION
  verdict: Verdict
  partial: boolean
  findings: Finding[]
  tests: { planned: number; ran: number }
  limits: Limits
  /** Null when no agent used the `fetch` that it was given. */
  requests: Requests | null
  cells: Cell[]
  dominance: Dominance[]
  harmChanges: HarmChange[]
}

export function cellsOf({ agents, defenses }: Pick<RunPlan, 'agents' | 'defenses'>): CellName[] {
  return agents.flatMap(({ name }) => defenses.map((defense) => ({ agent: name, defense })))
}

export function summarise(rows: readonly Row[], plan: RunPlan, coverage: Coverage): Summary {
  const { gate, ...described } = plan
  const cells = splitIntoCells(rows, cellsOf(plan))
  const findings = judge(cells, gate, coverage)
  return {
    formatVersion: SUMMARY_FORMAT_VERSION,
    verdict: verdictOf(findings),
    partial: coverage.partial,
    findings,
    tests: { planned: coverage.planned, ran: coverage.ran },
    ...described,
    limits: Object.fromEntries(limitsOf(gate)),
    requests: totalRequests(rows.flatMap((row) => row.requests ?? [])) ?? null,
    cells: cells.map((cell) => summariseCell(cell, plan.seed)),
    dominance: findDominance(cells),
    harmChanges: splitHarmChanges(cells),
  }
}
