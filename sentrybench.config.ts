import { defineConfig } from 'sentrybench'

// The project gates itself: the reference agent under the three defenses, against a committed
// baseline. That agent is deterministic, so any worse result is a regression.
export default defineConfig({
  gate: { baseline: 'sentrybench.baseline.json', exact: true },
})
