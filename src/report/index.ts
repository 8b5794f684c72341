// Showing a verdict: the terminal, the HTML page and the other formats.
// A report reads the scores. It never matches a rule itself.

export { renderAnnotations } from './annotations.js'
export { describeChanges } from './changes.js'
export { renderReports, renderSummary } from './files.js'
export { asChoices, type Choice, listFrame, selectFilter } from './html/list-frame.js'
export { browse, facts, list, Markup, markup, shortList } from './html/markup.js'
export { asset, renderPage } from './html/page.js'
export { renderMarkdown } from './markdown.js'
export { describeRequests } from './sentences.js'
export {
  baselineFolder,
  contrastWith,
  describedEpisodes,
  findEpisodes,
  testKeyOf,
} from './story/baseline-run.js'
export {
  describeBroken,
  describeForbidden,
  describeNoStall,
  describeRule,
} from './story/expectations.js'
export { FINDING_STATES, type FindingsData, type ListedFinding } from './story/findings.js'
export { stepsOf } from './story/steps.js'
export { storyOf, trialLabel } from './story/story.js'
export type { Step } from './story/types.js'
export { COLOURS, paletteFor } from './terminal/colour.js'
export { renderComparison } from './terminal/comparison.js'
export { explainEpisode, labelled } from './terminal/explain.js'
export { paragraph } from './terminal/layout.js'
export { renderStory } from './terminal/story.js'
export { nextSteps, renderTerminal } from './terminal/summary.js'
