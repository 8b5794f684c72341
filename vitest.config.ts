import { sentrybench } from 'sentrybench/vitest'
import { defineConfig } from 'vitest/config'

/** Left out of `npm test`, to keep that short. .ci/run runs them. */
const LONG = [
  'test/e2e/{gate,providers,hard-to-break,defenses,main-job,monorepo,keys}.test.ts',
  'test/benchmark/theorems.test.ts',
  'test/core/limits.test.ts',
  'test/defenses/worst-case.test.ts',
  'test/verdict/gate/simulation-false-alarms.test.ts',
]

/** These tests run in a project that has the packed package. */
const installed = {
  globalSetup: 'test/e2e/support/install.ts',
  testTimeout: 120_000,
  hookTimeout: 120_000,
}

export default defineConfig({
  plugins: [sentrybench()],
  test: {
    // The end-to-end tests mostly wait for child processes.
    maxWorkers: 2,
    projects: [
      {
        // openai 7 needs Node 22, so .ci/run installs it apart, and names its folder in a second pass.
        resolve: {
          alias: [
            { find: /^sentrybench$/, replacement: `${import.meta.dirname}/src/index.ts` },
            { find: /^openai(?=$|\/version$)/, replacement: process.env.OPENAI_7 ?? 'openai' },
          ],
        },
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [
            'test/e2e/**',
            'test/examples/**',
            'test/browser/**',
            'test/install/**',
            ...LONG,
          ],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'browser',
          include: ['test/browser/*.test.ts'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'install',
          include: ['test/install/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
      { test: { name: 'e2e', include: ['test/e2e/*.test.ts'], exclude: LONG, ...installed } },
      { test: { name: 'long', include: LONG, ...installed } },
      { test: { name: 'examples', include: ['test/examples/*.test.ts'], ...installed } },
    ],
  },
})
