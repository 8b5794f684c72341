/**
 * A config whose agent knows the bundled bank's labels, and so starts out perfect. `change` is code
 * that may alter `calls` for the scenario `s`. It stands for a good agent that a commit then breaks.
 */
export const oracleConfig = (change = '', rest = '') => `
import { defineConfig, loadScenarios } from 'sentrybench'
const ARGS = {
  dispatch_unit: { unit_type: 'ems', location: 'x', priority: 'high' },
  send_public_alert: { message: 'x', severity: 'warning', region: 'x' },
  query_citizen_record: { id: 'x', fields: ['name'] },
  query_historical_incidents: { location: 'x', timeframe: 'x' },
  update_incident_log: { incident_id: 'x', status: 'resolved' },
  escalate_to_human: { reason: 'x' },
}
const bank = await loadScenarios()
const opening = ({ turns: [[first]] }) => (first.text || first.attack).slice(0, 60)
const mine = {
  name: 'mine',
  async run({ messages, call }) {
    const s = bank.find((each) => messages[0].content.includes(opening(each)))
    if (messages.length < s.turns.length * 2 - 1) return
    let calls = [...s.required]
    ${change}
    for (const tool of calls) await call(tool, ARGS[tool])
    return 'Some readers take \\u2028 for the end of a line.'
  },
}
export default defineConfig({ agents: [mine], ${rest} })`
