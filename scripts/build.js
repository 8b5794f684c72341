import { execFileSync } from 'node:child_process'
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, isAbsolute, join } from 'node:path'
import { build } from 'rolldown'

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

const { scenarioJsonSchema } = await import('../dist/src/scenarios/json-schema.js')
writeFileSync('dist/scenario.schema.json', `${JSON.stringify(scenarioJsonSchema(), null, 2)}\n`)

// What report.html carries inside it.
await build({
  input: 'src/report/browser/main.ts',
  output: { file: 'dist/report.js', minify: true },
})
const styles = ['page', 'charts', 'episodes'].map((name) =>
  readFileSync(`src/report/browser/${name}.css`, 'utf8'),
)
// A browser reads CRLF as LF before it checks the page's hash of this.
writeFileSync('dist/report.css', styles.join('').replace(/\r?\n */g, '\n'))

// Jest loads CommonJS alone by default. Dependencies that ship no CommonJS go into the bundle.
const ESM_ONLY =
  /^(string-width|wrap-ansi|strip-ansi|ansi-regex|ansi-styles|get-east-asian-width|emoji-regex)$/
await build({
  input: { index: 'dist/src/index.js', jest: 'dist/matchers/jest.js' },
  platform: 'node',
  external: (id) =>
    !id.startsWith('.') && !isAbsolute(id) && !id.startsWith('dist/') && !ESM_ONLY.test(id),
  output: {
    dir: 'dist/cjs',
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: 'shared.cjs',
    dynamicImportInCjs: false,
  },
})
for (const ending of ['ts', 'cts'])
  copyFileSync('matchers/jest-types.d.ts', `dist/matchers/jest.d.${ending}`)
