import { spawnSync } from 'node:child_process'
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { bundle, writeLicences } from './bundle.js'
import { copyTypes } from './types.js'

const require = createRequire(import.meta.url)
const typescript = require.resolve('typescript/package.json')

// tsc writes to build/, file for file. What is shipped is made from that, in dist/.
for (const folder of ['build', 'dist']) rmSync(folder, { recursive: true, force: true })
const tsc = join(dirname(typescript), require(typescript).bin.tsc)
if (spawnSync(process.execPath, [tsc], { stdio: 'inherit' }).status !== 0) process.exit(1)
cpSync('matchers/jest-types.d.ts', 'build/matchers/jest.d.ts')

const ENTRIES = {
  index: 'src/index',
  vitest: 'src/vitest/index',
  guard: 'src/guard',
  jest: 'matchers/jest',
  matchers: 'matchers/index',
}
const compiled = (entries) =>
  Object.fromEntries(Object.entries(entries).map(([name, path]) => [name, `build/${path}.js`]))

await bundle(compiled({ ...ENTRIES, bin: 'src/cli/index', suite: 'src/vitest/worker/suite' }), {
  dir: 'dist/esm',
})
// For Jest, and for projects that are not modules.
await bundle(compiled({ ...ENTRIES, matchers: 'matchers/not-a-module' }), {
  dir: 'dist/cjs',
  format: 'cjs',
  entryFileNames: '[name].cjs',
  chunkFileNames: '[name]-[hash].cjs',
  dynamicImportInCjs: false,
})
// See src/core/on-demand.d.ts. Each of these is bundled into a file of its own.
const ON_DEMAND = {
  cel: '@marcbachmann/cel-js',
  linkify: 'linkify-it',
  tlds: 'tlds',
  unbash: 'unbash',
}
for (const [name, library] of Object.entries(ON_DEMAND))
  await bundle(fileURLToPath(import.meta.resolve(library)), {
    file: `dist/${name}.cjs`,
    format: 'cjs',
    exports: 'named',
    minify: true,
  })
writeFileSync(
  'dist/on-demand.cjs',
  `exports.Ajv = () => require('ajv').Ajv
exports.Ajv2019 = () => require('ajv/dist/2019.js').Ajv2019
exports.Ajv2020 = () => require('ajv/dist/2020.js').Ajv2020
exports.cel = () => require('./cel.cjs')
exports.linkify = () => require('./linkify.cjs')
exports.tlds = () => require('./tlds.cjs').default
exports.re2 = () => require('re2js')
exports.unbash = () => require('./unbash.cjs')
`,
)
copyTypes('build', Object.values(ENTRIES))
writeLicences('dist/BUNDLED-LICENSES.md')
chmodSync('dist/esm/bin.js', 0o755)

// What report.html and check.html carry inside them.
await bundle('src/report/html/browser/main.ts', { file: 'dist/report.js', minify: true })
await bundle('src/report/html/browser/findings.ts', { file: 'dist/findings.js', minify: true })
const styles = ['page', 'charts', 'episodes', 'findings'].map((name) =>
  readFileSync(`src/report/html/browser/${name}.css`, 'utf8'),
)
// A browser reads CRLF as LF before it checks the page's hash of this.
writeFileSync('dist/report.css', styles.join('').replace(/\r?\n */g, '\n'))

// Vitest finds no virtual test file, so the generated suite's files are real ones.
const { CONFIG_MODULE, MAX_PARTS, SOURCES_MODULE } = await import('../build/src/vitest/protocol.js')
mkdirSync('dist/suite')
for (let part = 1; part <= MAX_PARTS; part++) {
  writeFileSync(
    `dist/suite/${part}.js`,
    `import { defineSuite } from '../esm/suite.js'

await defineSuite(${part}, () => import('${CONFIG_MODULE}'), () => import('${SOURCES_MODULE}'))
`,
  )
}

// People read the bank as YAML; a run reads it as JSON, with no parser to load.
const { readScenarioFile } = await import('../build/src/play/scenarios/files.js')
const paths = readdirSync('fixtures')
  .sort()
  .map((name) => `fixtures/${name}`)
const entries = await Promise.all(paths.map((path) => readScenarioFile(path, path)))
writeFileSync('dist/bank.json', JSON.stringify(entries.flat().map(({ value }) => value)))

const { deskShape } = await import('../build/src/benchmark/desks.js')
const { rulesJsonSchema, scenarioJsonSchema } = await import(
  '../build/src/play/scenarios/json-schema.js'
)
const schemas = { scenario: scenarioJsonSchema(deskShape), rules: rulesJsonSchema() }
for (const [name, schema] of Object.entries(schemas))
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(schema)}\n`)
