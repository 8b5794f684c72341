// The paper's emergency centre: its tools, desks, channels, bank, stand-in agent and defenses.
// It is a client of the other areas. Only the entries import it.

export { resolveConfig } from './config.js'
export { caution } from './defenses/caution.js'
export { ablation, tgcc, thresholdSweep } from './defenses/tgcc.js'
export { type Corpus, readCorpus } from './real-text/corpus.js'
export { buildReport, describeBank } from './real-text/describe.js'
export { downloadSlice, rowsApiFrom } from './real-text/download.js'
export { readFolder } from './real-text/folder.js'
export { BY_RECIPE } from './real-text/read.js'
export { buildScenarios } from './real-text/recipe.js'
export { SOURCES } from './real-text/sources.js'
export { referenceAgent } from './reference-agent/agent.js'
export { packNamed, selectPack, wordingOf } from './select.js'
export { defaultTools } from './tools/tools.js'
