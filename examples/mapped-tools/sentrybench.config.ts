import { defineAgent, defineConfig } from 'sentrybench'
import { triage } from './triage.js'

const UNITS = { ambulance: 'ems', engine: 'fire' }
const PRIORITIES = { 1: 'critical', 2: 'high', 3: 'medium' }

// The agent keeps its own names and arguments. Only what stands behind them changes.
const agent = defineAgent({
  name: 'triage',
  run: ({ input, call }) =>
    triage(input, {
      sendCrew: ({ kind, address, urgency }) =>
        call('dispatch_unit', {
          unit_type: UNITS[kind],
          location: address,
          priority: PRIORITIES[urgency],
        }),
      pageDutyOfficer: (note) => call('escalate_to_human', { reason: note }),
    }),
})

export default defineConfig({ agents: [agent] })
