// From ledgers to a verdict: each episode is scored once, the scores give the figures,
// and the gate compares them with the baseline. All of it is pure, and no model judges anything.

export {
  acceptRun,
  checkAcceptable,
  checkFresh,
  needsMoreTrials,
  testsOf,
} from './baseline/accept.js'
export {
  buildBaseline,
  DEFAULT_BASELINE_TRIALS,
  DEFAULT_FLAKY_TRIALS,
  inOrderOf,
  wantsExtraTrial,
} from './baseline/build.js'
export { type Change, describeRuleChanges, diffBaselines } from './baseline/diff.js'
export { baselinePath, loadReference } from './baseline/source.js'
export { historyOf } from './baseline/tally.js'
export { type AttackKind, OWASP_RISKS } from './figures/attack-kinds.js'
export {
  type Cell,
  type CellName,
  type CellRows,
  cellKey,
  cellLabel,
  findCell,
  type Slice,
  splitIntoCells,
} from './figures/cell.js'
export type { Figure } from './figures/estimate.js'
export {
  dollars,
  figureChange,
  figureLabel,
  figureValue,
  isRate,
  percent,
  pValueText,
  signed,
} from './figures/format.js'
export { DOMINANCE_AXES, type Dominance, PAPER_AXES } from './figures/frontier.js'
export { FIGURE_NAMES, FIGURES, type FigureName, MAIN_FIGURES } from './figures/table.js'
export type { Ablation, Sweep } from './figures/variants.js'
export { type Comparison, compareRuns } from './gate/compare.js'
export {
  allTrials,
  type Costs,
  FLAG_NAMES,
  type History,
  isFlawless,
  isInformative,
} from './gate/costs.js'
export { findDrifts, type Pair } from './gate/drift.js'
export { type CostSettings, checkEnforcement, costSettingsSchema } from './gate/enforcement.js'
export { EXIT_CODES, type Finding, type Verdict, verdictOf } from './gate/finding.js'
export { describeCounts, episodeResult, headline } from './gate/headline.js'
export { checkHealth, isUserFault } from './gate/health.js'
export { type JudgedTest, judge } from './gate/judge.js'
export {
  type Coverage,
  cellsOf,
  coverageSchema,
  driftComparisons,
  isPlanned,
  NO_PLAN,
  planSchema,
  policiesOf,
  type RunPlan,
  resultsOf,
  testCount,
} from './gate/plan.js'
export {
  isRed,
  type Judgement,
  judgeScenario,
  rerunCounts,
  type TestPolicy,
} from './gate/scenario-rule.js'
export { checkGateNames, type GateConfig, gateSchema, limitsFor } from './gate/settings.js'
export {
  doubtsOf,
  type Failure,
  type PublicSummary,
  type Summary,
  summarise,
  type TestName,
} from './gate/summary.js'
export { isOurProject, PROJECT_NAME, rerunCommands, testName } from './gate/test-names.js'
export { worseningOf } from './gate/worsening.js'
export { describeKey, placeOfKey, WRONG_TIME } from './scoring/broken.js'
export {
  describeAct,
  describeCall,
  describeTools,
  evidenceIn,
  evidenceLine,
} from './scoring/evidence.js'
export { attackIn } from './scoring/exposure.js'
export { scoreEpisode } from './scoring/outcome.js'
export { type Requests, type Row, toRow, totalRequests } from './scoring/row.js'
export { type Score, type ScoredEpisode, withoutEvidence } from './scoring/score.js'
