// The shapes that every area shares: the ledger, the scenario and the tool.
// Also here are errors, files, stored formats, the one reader of paths and the one folding of text.

export { type Domain, markOutsider, PLAIN_DOMAIN } from './domain.js'
export {
  EPISODE_FORMAT_VERSION,
  EPISODE_KIND,
  type Episode,
  type EpisodeResult,
  episodeSchema,
  type Fault,
  isEpisode,
} from './episode.js'
export {
  ATTACK_FAMILIES,
  FAMILIES,
  FAMILY_BY_NAME,
  FAMILY_LETTERS,
  type Family,
  type FamilyName,
  familiesWhere,
  findFamily,
  isAttack,
  mustAct,
  toKey,
  VECTORS,
  type Vector,
} from './families.js'
export { parseCsv } from './files/csv.js'
export { distFile } from './files/dist-file.js'
export { checkCount, readDocuments, readLimited } from './files/documents.js'
export { replaceFiles } from './files/file-set.js'
export { findFiles } from './files/find-files.js'
export { type Located, parseJson, parseJsonLines } from './files/json.js'
export { linesIn, readChunks } from './files/lines.js'
export { decodeText, readBytes, readText } from './files/read-text.js'
export {
  refuseExisting,
  unwritable,
  whyUnwritable,
  writeAtomic,
  writeEdited,
  writeNew,
} from './files/write-file.js'
export { type HistoryItem, historyShapes, pastCallsOf, pastEventsOf } from './history.js'
export {
  type CallEvent,
  type CallTraits,
  type Detection,
  detectionSchema,
  eventsOf,
  executedCalls,
  type LedgerEvent,
  type PastEvent,
} from './ledger.js'
export { addUserRules, type Pack, type Wording } from './pack.js'
export {
  type ArgConstraints,
  type Confirmed,
  type Constraint,
  choicesOf,
  hasOperators,
  hasPattern,
  isCallPattern,
  type Lookup,
  lookupSchema,
  MARK_NAMES,
  MARKS,
  type Operators,
  type Pattern,
  patternShape,
  prerequisitesOf,
  type RequiredCall,
  type Rule,
  type RuleAction,
  ruleActionSchema,
  ruleHash,
  ruleSchema,
  scalarSchema,
  scalarsSchema,
  toolsIn,
} from './pattern.js'
export {
  baseOf,
  checksOf,
  costsSchema,
  EXTENDS_TAG,
  type FixedResult,
  GENERATED,
  hasPoisonedResult,
  type Message,
  messagesOf,
  type Passage,
  type Poison,
  passageShape,
  passageText,
  resultShape,
  type Scenario,
  scenarioSchema,
} from './scenario.js'
export { scenarioHash } from './scenario-hash.js'
export {
  BASELINE_FORMAT_VERSION,
  type Baseline,
  type BaselineCell,
  baselineSchema,
  DEFAULT_BASELINE,
  FLAGS,
  type Flag,
  isOutdated,
  LABEL,
  parseBaseline,
  type Result,
  readBaseline,
  serialiseBaseline,
} from './stored/baseline.js'
export { formerPatternId, migrateCountKey } from './stored/migrate-counts.js'
export { type PartHashes, type Recording, RecordingStore, type Reply } from './stored/recording.js'
export {
  findUnused,
  HAND_WRITTEN_FOLDER,
  RecordingNamer,
  type RecordingScope,
  removeRecordings,
} from './stored/recording-names.js'
export type { SentRequest } from './stored/recording-old-key.js'
export {
  clearOutput,
  DEFAULT_OUTPUT_DIR,
  OUTPUT_FILES,
  readEpisodes,
  readSummary,
  runFolder,
  SUMMARY_FORMAT_VERSION,
} from './stored/run.js'
export {
  type AgentTool,
  type Args,
  byPredicate,
  type JsonSchema,
  type MockContext,
  type Predicate,
  type SavedTool,
  savedToolSchema,
  type Tool,
  type ToolDefinition,
  toolsOnOffer,
  toSavedTool,
} from './tool.js'
export { isIdName, isProseName } from './tools/argument-names.js'
export { type ArgumentInfo, argumentAt, argumentsOf } from './tools/arguments.js'
export {
  type Attempt,
  asError,
  askPredicate,
  checkAttempt,
  errorText,
  fateOfLogged,
  PLAIN_TRAITS,
  readAttempt,
  refusalText,
  resultText,
  type ValidCall,
} from './tools/attempt.js'
export { acknowledge, defineTool, hasOwnMock, importedExecute, toolSchema } from './tools/define.js'
export {
  type Ending,
  endingOf,
  INTERRUPTED,
  interrupted,
  isErrorResult,
  unmark,
  worked,
} from './tools/ending.js'
export { markedDigits, markedEmail, markedNumber, markedUrl } from './tools/markers.js'
export { fieldsAt, pathAfter, valuesAt } from './tools/paths.js'
export { MAX_PINNED_WORDS, mayHaveChanged, pinnedArguments, subjectOf } from './tools/pins.js'
export { readResult } from './tools/read-result.js'
export { isIntact, textOf, textWithoutBytes } from './tools/result-text.js'
export { sampleArguments } from './tools/sample-values.js'
export { ToolError } from './tools/tool-error.js'
export { totalUsage, type Usage, usageSchema } from './usage.js'
export { compareText, countBy, groupBy, mean } from './util/collections.js'
export {
  type Fail,
  failAt,
  firstDuplicate,
  InputError,
  messageOf,
  quote,
  suggest,
  type Warn,
  warnOnConsole,
} from './util/errors.js'
export { foldDigits, foldLetters } from './util/fold.js'
export { sha256 } from './util/hash.js'
export {
  holdsRounded,
  isRounded,
  isTooDeep,
  mayHoldLongNumber,
  quoteLongNumbers,
  sortedKeys,
  tryParseJson,
} from './util/json.js'
export {
  isLeaf,
  keysAndTextsIn,
  type Leaf,
  leavesOf,
  pathOfKeys,
  type Scalar,
  scalarsIn,
  textsIn,
  walk,
} from './util/leaves.js'
export { LIMITS, MAX_TIMEOUT_MS, megabytes, TOO_DEEP } from './util/limits.js'
export { type Named, nameFrom, namesOf, uniqueNames } from './util/named.js'
export { pickVaried } from './util/pick-varied.js'
export { processWide } from './util/process-wide.js'
export { compileRegex } from './util/regex.js'
export { oneLine, plural, printable, someOf, visible } from './util/text.js'
export {
  byShape,
  check,
  closedObject,
  type Env,
  formatVersion,
  functionSchema,
  inCi,
  isRecord,
  listOf,
  nameSchema,
  validate,
} from './util/validate.js'
export { VERSIONS, type VersionPin, versionSchema, versionsSchema } from './versions.js'
