// The language of rules: the table of operators, and the matcher that finds what breaks a rule in a ledger.
// A test, a log and a guarded conversation are all read by this one matcher.

export { bindPattern, bindRule, findTool, rulesFromList, toolsOfRules, withTools } from './bind.js'
export { bindArgs, canDescribe } from './bind-args.js'
export { type Break, disclosedBy, findBreaks, untestedIn } from './breaks.js'
export { brokenPaths, type ListRule, satisfies, sourcesIn } from './constraints.js'
export { addToCount, type Effect, hasPerValue, idOfCounts, keyToCount } from './counts.js'
export { describeDemand, describeDemands, describePattern } from './describe.js'
export { keysOfResult, lookupsIn } from './expressions/condition.js'
export { toDate } from './expressions/time.js'
export {
  type RuleSource,
  readRules,
  ruleDocumentSchema,
  ruleFiles,
  ruleSourcesSchema,
  withRules,
} from './files.js'
export type { RuleInput, ScenarioInput } from './input.js'
export { linksIn } from './links.js'
export { findMatches, isMet, isMetByName } from './match.js'
export { type Act, matchAct, matchesPattern, type Watch } from './match-act.js'
export {
  type Memory,
  newMemory,
  remember,
  rememberResult,
  textReadIn,
  textsBeside,
} from './memory.js'
export { constraintSchema, isReservedName, OPERATOR_NAMES } from './operators.js'
export { cameFrom, isName, MAX_REMEMBERED_CHARACTERS, newest, pathIn, toolKey } from './origin.js'
export { describeMissingPath, hasPath, type PathRead, pathsReadBy } from './paths-read.js'
export {
  argsSchema,
  byTool,
  dropNulls,
  orString,
  ROUNDED,
  refusing,
  secretSchema,
  writtenDemand,
  writtenPattern,
  writtenRule,
} from './schema.js'
export { toRuns, type WrittenRuns } from './shell/runs.js'
export { containsAny, findSecret } from './text-search.js'
export { equalsValue, needsEquals, parseComparison } from './values.js'
export { isAmong, standsIn } from './whole-value.js'
