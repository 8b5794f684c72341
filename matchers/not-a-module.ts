// What `require('sentrybench/matchers')` loads. Vitest itself cannot be required.
throw new Error(
  'sentrybench/matchers is for Vitest, and must be imported, not required; in Jest, use sentrybench/jest',
)
