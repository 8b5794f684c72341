import { readFileSync, statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { Plugin } from 'vitest/config'
import { sha256 } from '../core/index.js'
import { SOURCES_MODULE } from './protocol.js'

const RESOLVED = `\0${SOURCES_MODULE}`
const NOT_THE_USERS = /[\\/]node_modules[\\/]|[\\/]dist[\\/]suite[\\/]\d+\.js$/

/**
 * Serves a hash of the user's files that the project has loaded so far: the config, and all that it
 * imports. It keeps a shard that ran older code out of a merge. Paths and line endings do not count.
 */
export function sourcesPlugin(onSource: (path: string) => void): Plugin {
  const loaded = new Set<string>()
  return {
    name: 'sentrybench:sources',
    enforce: 'pre',
    resolveId: (id) => (id === SOURCES_MODULE ? RESOLVED : undefined),
    load(id) {
      const path = id.replace(/\?.*/, '')
      const isUsers = isAbsolute(path) && !path.includes('\0') && !NOT_THE_USERS.test(path)
      if (isUsers && statSync(path, { throwIfNoEntry: false })?.isFile()) {
        loaded.add(path)
        onSource(path)
      }
      if (id !== RESOLVED) return undefined
      const hashes = [...loaded].map((each) =>
        sha256(readFileSync(each, 'utf8').replaceAll('\r\n', '\n')),
      )
      return `export default '${sha256(hashes.sort().join())}'`
    },
  }
}
