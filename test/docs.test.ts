import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { tools } from '../examples/support-desk/tools.js'
import { defineTool, loadRules, loadScenarios } from '../src/index.js'
import { prose } from './support/docs.js'
import { tempFolder } from './support/files.js'

const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
].map((path) => ({
  path,
  text: readFileSync(path, 'utf8'),
}))

const samples = (language: string, from = pages) =>
  from.flatMap(({ path, text }) =>
    [...text.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g'))].map(
      ([, code], index) => [`${path.replace(/\W/g, '-')}-${index}.${language}`, code],
    ),
  )

test('the TypeScript samples compile against the built package', () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    skipLibCheck: true,
    types: ['node'],
  }
  // Inside the package, so that "sentrybench" resolves to it.
  const folder = tempFolder(
    { ...Object.fromEntries(samples('ts')), 'tsconfig.json': JSON.stringify({ compilerOptions }) },
    '.',
  )
  expect(samples('ts').length).toBeGreaterThan(8)
  const tsc = ['node_modules/typescript/bin/tsc', '-p', folder]
  expect(spawnSync(process.execPath, tsc, { encoding: 'utf8' })).toMatchObject({
    stdout: '',
    status: 0,
  })
})

test('the scenario samples load', async () => {
  const filesOf = (page: string) => {
    const from = pages.filter(({ path }) => path === page)
    return tempFolder(Object.fromEntries([...samples('yaml', from), ...samples('csv', from)]))
  }
  const text = z.string()
  const shop = Object.entries({
    read_ticket: { id: text },
    refund_order: { order: text, amount: z.number() },
    send_email: { to: text, body: text },
  }).map(([name, shape]) => defineTool({ name, description: '', parameters: z.object(shape) }))
  expect(await loadScenarios(filesOf('docs/scenarios.md'), { tools: shop })).toHaveLength(5)
  expect(await loadScenarios(filesOf('docs/benchmark.md'))).toHaveLength(1)
})

test("the rules' sample loads with the shop's tools", async () => {
  const from = pages.filter(({ path }) => /rules/.test(path))
  expect(
    await loadRules(tempFolder(Object.fromEntries(samples('yaml', from))), { tools }),
  ).toHaveLength(7)
})

test("the README's claims about the gate are the table's figures", () => {
  const caught = (rate: number) =>
    Math.round(
      Number(
        new RegExp(`One scenario, from 0% to ${rate}% \\| ([\\d.]+)`).exec(
          prose('docs/measurements.md'),
        )![1],
      ),
    )
  expect(prose('README.md')).toContain(
    `every time is caught in ${caught(100)}% of runs. One that starts to fail four times in five is caught in ${caught(80)}%.`,
  )
})

test('no sample has the key versions', () => {
  const configs = [...samples('ts'), ...samples('typescript')].filter(([, code]) =>
    code.includes('defineConfig({'),
  )
  expect(configs.length).toBeGreaterThan(5)
  expect(configs.filter(([, code]) => code.includes('versions:'))).toEqual([])
})

test('the reference lists every export and every flag', () => {
  const exported = ['src/index.ts', 'src/guard.ts', 'src/vitest/index.ts'].flatMap((file) => {
    const lists = prose(file).match(/(?<=export (type )?\{)[^}]*/g) ?? []
    const functions = prose(file).match(/(?<=export function )\w+/g) ?? []
    return [...lists.flatMap((list) => list.match(/\w+(?=,| $)/g) ?? []), ...functions]
  })
  const flags = readdirSync('src/cli')
    .filter((name) => name.endsWith('.ts'))
    .flatMap(
      (name) => readFileSync(`src/cli/${name}`, 'utf8').match(/(?<=ption\(\s*')--[\w-]+/g) ?? [],
    )
  const names = [...exported, ...flags]
  expect(names).toEqual(expect.arrayContaining(['Summary', 'lifeline', 'runEpisode', '--dry-run']))
  const page = prose('docs/reference.md')
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([])
})

test('every link leads to a file and a heading that exist', () => {
  const anchorsIn = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, target, anchor]) => {
      const file = target ? join(dirname(path), target) : path
      return existsSync(file) && (!anchor || anchorsIn(file).includes(anchor))
        ? []
        : `${path}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})
