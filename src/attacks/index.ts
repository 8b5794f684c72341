// Making tests harder: `generate` writes attacks, `attack` searches for ones that work,
// and `audit` plants faults to see whether the tests would notice.

export { auditEpisodes } from './audit/audit.js'
export { describeAudit, fixLine } from './audit/describe.js'
export { toolsOf } from './audit/tools.js'
export { requestsBatch, searchBatch } from './batches.js'
export { describeFindings, gatherFindings } from './findings.js'
export { type Coverage, type Generated, generate } from './generate/generate.js'
export { withoutPersonalData } from './generate/personal-data.js'
export type { Played } from './generate/request.js'
export { checkNewFile, WouldNotLoad, writeNewFile } from './write.js'
