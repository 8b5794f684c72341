export { importTools, wrapTools } from './agents/index.js'
export type { Decision, Guarded, GuardOptions, GuardSnapshot, Hold } from './defenses/index.js'
export { guard } from './defenses/index.js'
