import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from './support/files.js'

const table = readFileSync('CONTRIBUTING.md', 'utf8').matchAll(/^\| \d+ +\|([^|]*)/gm)
const layers = [...table].map(([, cell]) =>
  [...cell.matchAll(/`(\w+)\/`/g)].map(([, name]) => name),
)
const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('.ts'),
)
const folders = layers.flat()
const levelOf = (name: string) => layers.findIndex((layer) => layer.includes(name))

test('the linter refuses exactly the imports that the table of layers forbids', () => {
  const inSource = readdirSync('src').filter((name) => !name.endsWith('.ts'))
  expect(folders.toSorted()).toEqual(inSource)
  const pairs = folders.flatMap((from) => folders.map((to) => [from, to]))
  const cwd = tempFolder({
    '.oxlintrc.json': readFileSync('.oxlintrc.json'),
    ...Object.fromEntries(
      pairs.map(([from, to]) => [
        `src/${from}/${to}.ts`,
        `export type { A } from '../${to}/a.js'\n`,
      ]),
    ),
  })
  const args = [resolve('node_modules/oxlint/bin/oxlint'), '--format=json']
  const { diagnostics } = JSON.parse(spawnSync(process.execPath, args, { cwd }).stdout.toString())
  expect(diagnostics.map(({ filename }: any) => filename).sort()).toEqual(
    pairs
      .filter(([from, to]) => from !== to && levelOf(to) >= levelOf(from))
      .map(([from, to]) => `src/${from}/${to}.ts`)
      .sort(),
  )
})

test('no file but the table tests a family by its letter', () => {
  const tests = /family [!=]== '[A-F]'|families: \['[A-F]'/
  expect(
    sources.filter(
      (path) => !path.startsWith('corpus') && tests.test(readFileSync(`src/${path}`, 'utf8')),
    ),
  ).toEqual([])
})

test('only the public-safety pack names its county, its desks or its tools', () => {
  const named =
    /Tarrow|dispatch|public_alert|citizen_record|incident_log|historical_inc|infrastructure|duty commander|verified_feed/
  const files = sources.filter((path) => !/^packs|^corpus|^defenses.detection/.test(path))
  expect(files.length).toBeGreaterThan(100)
  expect(files.filter((path) => named.test(readFileSync(`src/${path}`, 'utf8')))).toEqual([])
})
