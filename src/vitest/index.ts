export type { PluginOptions } from './options.js'
export { sentrybench, sentrybenchProject } from './plugin.js'
