export type { PluginOptions } from './layout.js'
export { sentrybench, sentrybenchProject } from './plugin.js'
