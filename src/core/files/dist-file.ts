import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/**
 * A file in this package's `dist/`. It is found through the package's own name, so that it holds in the
 * source tree too. Call it only when the file is needed: a server may have bundled the guard.
 */
export function distFile(name: string): string {
  const manifest = createRequire(import.meta.url).resolve('sentrybench/package.json')
  return join(dirname(manifest), 'dist', name)
}
