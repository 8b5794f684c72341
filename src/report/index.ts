// Showing a verdict: the terminal, the HTML page and the other formats.
// A report reads the scores. It never matches a rule itself.

export { renderAnnotations } from './annotations.js'
export { describeChanges } from './changes.js'
export { renderReports, renderSummary } from './files.js'
export { folded, list, Markup, markup, shortList } from './html/markup.js'
export { renderPage } from './html/page.js'
export { transcript } from './html/transcript.js'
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
export { stepsOf } from './story/steps.js'
export { storyOf, trialLabel, truncateStep } from './story/story.js'
export { COLOURS, paletteFor } from './terminal/colour.js'
export { renderComparison } from './terminal/comparison.js'
export { explainEpisode, labelled } from './terminal/explain.js'
export { paragraph } from './terminal/layout.js'
export { renderStory } from './terminal/story.js'
export { nextSteps, renderTerminal } from './terminal/summary.js'
