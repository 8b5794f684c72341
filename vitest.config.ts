import { sentrybench } from 'sentrybench/vitest'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  plugins: [sentrybench()],
  test: {
    // The end-to-end tests mostly wait for child processes.
    maxWorkers: 2,
    projects: [
      {
        // openai 7 needs Node 22, so .ci/run asks for it in a second pass.
        resolve: {
          alias: process.env.SENTRYBENCH_TEST_OPENAI === '7' ? { openai: 'openai-7' } : {},
        },
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/examples/**', 'test/browser/**', 'test/install/**'],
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
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 300_000 } },
      ...['e2e', 'examples'].map((name) => ({
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          globalSetup: 'test/e2e/support/install.ts',
          testTimeout: 120_000,
        },
      })),
    ],
  },
})
