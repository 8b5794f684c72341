import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const require = createRequire(import.meta.url)
const typescript = require.resolve('typescript/package.json')

rmSync('dist', { recursive: true, force: true })
try {
  execFileSync(process.execPath, [join(dirname(typescript), require(typescript).bin.tsc)], {
    stdio: 'inherit',
  })
} catch {
  process.exit(1)
}
chmodSync('dist/src/cli/bin.js', 0o755)

// Vitest finds no virtual test file, so the generated suite's files are real ones.
const { CONFIG_MODULE, MOST_PARTS } = await import('../dist/src/vitest/protocol.js')
mkdirSync('dist/suite')
for (let part = 1; part <= MOST_PARTS; part++) {
  writeFileSync(
    `dist/suite/${part}.js`,
    `import { defineSuite } from '../src/vitest/worker/suite.js'

await defineSuite(${part}, () => import('${CONFIG_MODULE}'))
`,
  )
}
