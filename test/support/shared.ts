import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import type { TestContext } from 'vitest'

/** Third-party material that is read in place, beside the checkout, and never committed. */
export const SHARED = fileURLToPath(new URL('../../../shared/', import.meta.url))

/** Skips the test where that material is absent. `.ci/run` makes its absence a failure. */
export function needsShared(skip: TestContext['skip']) {
  if (existsSync(SHARED)) return
  const reason = 'needs the third-party data in ../shared, which a clone does not have'
  if (process.env.SENTRYBENCH_REQUIRE_SHARED) throw new Error(`this test ${reason}`)
  skip(reason)
}
