export { importTools } from './agents/frameworks/import-tools.js'
export { wrapTools } from './agents/frameworks/wrap-tools.js'
export { guard } from './defenses/guard/guard.js'
export type { Guarded, GuardOptions, GuardSnapshot, Hold } from './defenses/guard/types.js'
