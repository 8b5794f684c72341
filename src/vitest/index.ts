// The Vitest plugin. It makes a test of each scenario, plays them in a worker, and reports the verdict.

export type { PluginOptions } from './layout.js'
export { sentrybench, sentrybenchProject } from './plugin.js'
