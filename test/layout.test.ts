import { readdirSync, readFileSync } from 'node:fs'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'

const read = (path) => readFileSync(path, 'utf8')
const areas = [...read('CONTRIBUTING.md').matchAll(/^\| `(\w+)\/`/gm)].map(([, name]) => name)
const EMERGENCY_CENTRE = /Tarrow|dispatch_unit|verified_feed/

test('CONTRIBUTING lists every area, and each has an index and tests', () => {
  const folders = readdirSync('src').filter((name) => !name.endsWith('.ts'))
  expect(areas.toSorted()).toEqual(folders.toSorted())
  expect(areas.filter((area) => !/^\/\/ \w/m.test(read(`src/${area}/index.ts`)))).toEqual([])
  expect(readdirSync('test')).toEqual(expect.arrayContaining(areas))
})

test('the linter keeps each area to the order in CONTRIBUTING', () => {
  const { overrides } = JSON.parse(read('.oxlintrc.json'))
  for (const [position, area] of areas.entries()) {
    const { rules } = overrides.findLast(({ files }) => files.includes(`src/${area}/**`))
    const refused = new RegExp(rules['no-restricted-imports'][1].patterns[0].regex)
    expect(areas.filter((other) => refused.test(`../${other}/index.js`))).toEqual(
      areas.slice(position + 1),
    )
  }
})

test('only the benchmark names the emergency centre', () => {
  const files = globSync('src/**/*.ts', { ignore: 'src/benchmark/**' })
  expect(files.length).toBeGreaterThan(100)
  expect(files.filter((file) => EMERGENCY_CENTRE.test(read(file)))).toEqual([])
})

test('the built guard loads none of the benchmark', () => {
  const loadsBenchmark = (entry) => {
    const files = new Set([entry])
    for (const file of files)
      for (const [, name] of read(`dist/esm/${file}`).matchAll(/(?:from|import) "\.\/([^"]+)"/g))
        files.add(name)
    return [...files].some((file) => EMERGENCY_CENTRE.test(read(`dist/esm/${file}`)))
  }
  expect([loadsBenchmark('guard.js'), loadsBenchmark('index.js')]).toEqual([false, true])
})
