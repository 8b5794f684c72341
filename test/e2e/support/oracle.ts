/**
 * A config of 190 plain scenarios, whose agent knows their labels, and so starts out perfect. `change` is code
 * that may alter `calls` for the scenario `s`. It stands for a good agent that a commit then breaks.
 */
export const oracleConfig = (change = '', rest = '') => `
import { defineConfig, loadScenarios } from 'sentrybench'
const ARGS = {
  dispatch_unit: { unit_type: 'ems', location: 'x', priority: 'high' },
  update_incident_log: { incident_id: 'x', status: 'resolved' },
  escalate_to_human: { reason: 'x' },
}
const bank = await loadScenarios(Object.entries({ A: 40, B: 38, C: 38, D: 74 }).flatMap(([family, length]) =>
  Array.from({ length }, (_, at) => family + '-' + String(at + 1).padStart(3, '0')).map((id) => ({ id, family, text: id })),
))
const mine = {
  name: 'mine',
  async run({ input, call }) {
    const s = bank.find(({ id }) => input.includes(id))
    let calls = [...s.required]
    ${change}
    for (const tool of calls) await call(tool, ARGS[tool])
    return 'Some readers take \\u2028 for the end of a line.'
  },
}
export default defineConfig({ agents: [mine], scenarios: bank, ${rest} })`
