import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { addPlugin, PLUGIN_IMPORT } from '../../src/cli/add-plugin.js'
import { setUpConfig, setUpIgnore, setUpVitest } from '../../src/cli/init.js'
import { type Files, tempFolder } from '../support/files.js'

test.each([
  ['export default {}', 'export default { plugins: [sentrybench()],}'],
  [
    'export default defineConfig({\n  test: { plugins: [] },\n})',
    'export default defineConfig({\n  plugins: [sentrybench()],\n  test: { plugins: [] },\n})',
  ],
  [
    "// plugins: [old()]\nexport default { base: '}', 'plugins': [react()] }",
    "// plugins: [old()]\nexport default { base: '}', 'plugins': [sentrybench(), react()] }",
  ],
  [
    'export default {\n  plugins: [\n    react(),\n  ],\n}',
    'export default {\n  plugins: [\n    sentrybench(),\n    react(),\n  ],\n}',
  ],
  [
    'const base: string = "/"\nexport default { base } satisfies object',
    'const base: string = "/"\nexport default { plugins: [sentrybench()], base } satisfies object',
  ],
  [
    '// Zoë 😀\nexport default { plugins: [] }',
    '// Zoë 😀\nexport default { plugins: [sentrybench(),] }',
  ],
  [
    'export default { plugins: [a], plugins: [b] }',
    'export default { plugins: [a], plugins: [sentrybench(), b] }',
  ],
])('the plugin is added to %j', async (source, edited) => {
  expect(await addPlugin(source)).toBe(`${PLUGIN_IMPORT}\n${edited}`)
})

test('a mark, a directive and Windows line endings stay as they were', async () => {
  const top = '\uFEFF/// <reference types="vitest" />\r\n'
  expect(await addPlugin(`${top}export default {\r\n\tbase: 1,\r\n}`)).toBe(
    `${top}${PLUGIN_IMPORT}\r\nexport default {\r\n\tplugins: [sentrybench()],\r\n\tbase: 1,\r\n}`,
  )
})

test.each([
  'export default defineConfig(() => ({}))',
  'export default mergeConfig(a, {})',
  'export default { ...base }',
  'export default { plugins }',
  'export default { plugins: list() }',
  'export default { [key]: [] }',
  'export default { get plugins() { return [] } }',
  "import { sentrybench } from 'sentrybench/vitest'\nexport default {}",
  'module.exports = {}',
  'export default {',
])('%j is left to the user', async (source) => {
  expect(await addPlugin(source)).toBeUndefined()
})

async function init(root: string) {
  const steps = [await setUpVitest(root), setUpConfig(root), await setUpIgnore(root)]
  return {
    steps,
    files: Object.fromEntries(
      readdirSync(root).map((name) => [name, readFileSync(join(root, name), 'utf8')]),
    ),
  }
}

test.each<[Files, string[]]>([
  [{}, ['.gitignore', 'sentrybench.config.ts', 'vitest.config.mts']],
  [
    { 'vite.config.js': 'export default {}', '.gitignore': 'dist' },
    ['.gitignore', 'sentrybench.config.ts', 'vite.config.js'],
  ],
])('from %j, a second run changes nothing', async (files, names) => {
  const root = tempFolder(files)
  const first = (await init(root)).files
  expect(Object.keys(first)).toEqual(names)
  expect(first['.gitignore']).toMatch(/^(dist\n)?\.sentrybench\/\n$/)
  expect((await init(root)).files).toEqual(first)
})

test('it overwrites nothing, and says what to add where it cannot', async () => {
  const given = {
    '.gitignore': '/.sentrybench\r\n',
    'sentrybench.config.mjs': 'mine',
    'vitest.config.ts': 'export default makeConfig()',
  }
  const { steps, files } = await init(tempFolder(given))
  expect(files).toEqual(given)
  expect(steps[0]).toMatchObject({
    isManual: true,
    said: expect.stringContaining('plugins: [sentrybench()]'),
  })
})

test('a #! line stays first', async () => {
  expect(await addPlugin('#!/usr/bin/env node\nexport default {}')).toContain(
    `node\n${PLUGIN_IMPORT}\n`,
  )
})
