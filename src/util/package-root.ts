import { createRequire } from 'node:module'
import { dirname } from 'node:path'

/** Found through the package's own name, so that it holds in the source tree and in `dist/`. */
export const PACKAGE_ROOT: string = dirname(
  createRequire(import.meta.url).resolve('sentrybench/package.json'),
)
