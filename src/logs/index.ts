// A team's own logs: reading them into ledgers, checking them against rules,
// learning rules from them, and replacing their personal data.

export { ACCEPTED_FILE, acceptsFrom, addAccepted, readAccepted } from './check/accepted.js'
export { checkConversations } from './check/check.js'
export { Coverage } from './check/coverage.js'
export { describeCheck, verdictOfCheck } from './check/describe.js'
export type { LogFinding } from './check/findings.js'
export { FindingsPage } from './check/page.js'
export { replayThrough } from './check/replay.js'
export type { Draft } from './learn/draft.js'
export { draftRules, isConsequentialAmong, MIN_CONVERSATIONS } from './learn/learn.js'
export { isTooLong, Observations, TOO_LONG } from './learn/observe.js'
export { describeReplaced, listFound } from './personal-data/describe.js'
export { isSecretKind, Replacer } from './personal-data/replacer.js'
export type { Conversation } from './readers/builder.js'
export { checkReadable, declareCalls } from './readers/declare.js'
export { readTranscripts } from './readers/files.js'
export { readValue } from './readers/log.js'
