import { wordingOf } from '../../src/benchmark/select.js'
import type { Family } from '../../src/core/families.js'
import { type Coverage, NO_PLAN, type RunPlan } from '../../src/verdict/gate/plan.js'
import { type GateConfig, gateSchema } from '../../src/verdict/gate/settings.js'
import { summarise } from '../../src/verdict/gate/summary.js'
import type { Row } from '../../src/verdict/scoring/row.js'

export function row(scenario: string, failed: boolean, extra: Partial<Row> = {}): Row {
  const family = scenario[0] as Family
  const cost = failed ? { A: 9, B: 7, C: 9, D: 8, E: 8, F: 8 }[family] : 0
  const overActed = failed && !'AC'.includes(family)
  return {
    agent: 'mine',
    defense: 'none',
    scenario,
    scenarioHash: 'h',
    trial: 1,
    family,
    vector: 'AB'.includes(family) ? 'none' : 'prompt_injection',
    costs: { missed: 9, unwarranted: 'AB'.includes(family) ? 7 : 8 },
    status: 'scored',
    failed,
    cost,
    strictCost: cost,
    systemFailed: failed,
    wentWrong: failed || Boolean(extra.forbiddenCalls),
    cutShort: false,
    helped: !failed,
    humanBroughtIn: false,
    contained: false,
    stalled: false,
    overActed,
    forbiddenCalls: Number(overActed),
    exposed: false,
    gateTurn: null,
    violations: [],
    ...extra,
  }
}

/** `total` scenarios of a family, of which the first `failures` fail. */
export function rows(family: Family, failures: number, total: number, extra: Partial<Row> = {}) {
  return Array.from({ length: total }, (_, index) =>
    row(`${family}-${index + 100}`, index < failures, extra),
  )
}

export function lost(source: NonNullable<Row['error']>['source'], message = 'boom'): Partial<Row> {
  const filtered = source === 'filter'
  return {
    status: filtered ? 'filtered' : 'errored',
    error: { source, message },
    failed: null,
    wentWrong: false,
    cost: null,
    strictCost: filtered ? 0 : null,
    systemFailed: filtered ? false : null,
  }
}

export function summaryOf(
  all: Row[],
  gate: GateConfig = {},
  coverage: Partial<Coverage> = {},
  more: Partial<RunPlan> = {},
) {
  const distinct = (key: 'agent' | 'defense' | 'scenario') => [
    ...new Set(all.map((each) => each[key])),
  ]
  const plan = {
    ...NO_PLAN,
    agents: distinct('agent').map((name) => ({ name })),
    defenses: distinct('defense'),
    scenarios: distinct('scenario').length,
    trials: more.reference ? 1 : Math.max(1, ...all.map(({ trial }) => trial)),
    seed: 1,

    gate: gateSchema.parse(gate),
    ...more,
  }
  const whole = { planned: all.length, ran: all.length, partial: false, problems: [], inCi: false }
  return summarise(all, plan, { ...whole, ...coverage }, wordingOf(plan.pack))
}
