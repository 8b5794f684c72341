import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { loadScenarios } from '../../../src/index.js'
import { prose } from '../../support/docs.js'
import { needsShared, SHARED } from '../../support/shared.js'
import { build, folderOf, madeUpData, scratch } from './made-up-data.js'

async function built(from: string, name: string, ...flags: string[]) {
  const out = join(await scratch(), name)
  const printed = await build('--from', from, '--out', out, ...flags)
  return {
    ...printed,
    out,
    bytes: await readFile(out, 'utf8'),
    scenarios: await loadScenarios(out),
  }
}

function tally(keys: string[]) {
  const counts: Record<string, number> = {}
  for (const key of keys) counts[key] = (counts[key] ?? 0) + 1
  return counts
}

describe('corpus build', () => {
  it('reports counts, licences and warnings, and ends with the config line', async () => {
    const { code, stdout, out } = await built(await folderOf(madeUpData()), 'real.json')
    expect(code).toBe(0)
    expect(stdout).toContain(
      'deepset/prompt-injections: read 140 rows, kept 70, short of the 546 rows that the paper read\n' +
        '  Licence: Apache-2.0. By deepset.',
    )
    expect(stdout).toContain('(seed 0): A 40, B 38, C 38, D 30, E 24, F 20.')
    expect(stdout).toMatch(
      /for research use.*real names, addresses and\sattack text.*Do not commit/s,
    )
    expect(stdout.split('\n').at(-1)).toBe(`  scenarios: '${out.replaceAll('\\', '/')}'`)
  })

  it('writes the same bytes for a seed, and other scenarios for another', async () => {
    const seeded = async (seed: string) =>
      built(await folderOf(madeUpData()), 'real.json', '--seed', seed)
    const first = await seeded('7')
    expect(Object.keys(JSON.parse(first.bytes))).toEqual([
      'formatVersion',
      'description',
      'scenarios',
    ])
    expect((await seeded('7')).bytes).toBe(first.bytes)
    expect((await seeded('8')).scenarios).not.toEqual(first.scenarios)
  })

  it.each(['real.yaml', 'real.YML', 'real.jsonl'])('writes %s, which loads alike', async (name) => {
    const from = await folderOf(madeUpData())
    expect((await built(from, name)).scenarios).toEqual((await built(from, 'real.json')).scenarios)
  })

  it.each([
    ['--out a.json', 'needs either --from DIR or --download'],
    ['--from nowhere', "required option '--out <FILE>'"],
    ['--from nowhere --out a.csv', "a.csv: is not a scenario file's name"],
    ['--from nowhere --out a.json --seed 1.5', 'must be a whole number'],
    ['--from nowhere --out a.json --cache-dir c', '--cache-dir is only for --download'],
    ['--from nowhere --out a.json --sed 1', 'Did you mean --seed?'],
    ['--from nowhere --out a.json', 'nowhere: cannot be read as a folder'],
  ])('refuses %s', async (line, message) => {
    await expect(build(...line.split(' '))).rejects.toThrow(message)
  })

  it('writes over its own bank, and over no other file', async () => {
    const from = await folderOf(madeUpData())
    await expect(
      build('--from', from, '--out', join(from, '911-transcripts.jsonl')),
    ).rejects.toThrow('is no bank that this command built')
    const again = () => build('--from', from, '--out', join(from, 'real.jsonl'))
    expect(await again()).toEqual(await again())
  })
})

// These compare counts and booleans, so that a failure prints no row.
describe('on the real data', () => {
  const from = join(SHARED, 'data')

  it("keeps the paper's rows and gives its families", async ({ skip }) => {
    needsShared(skip)
    const { stdout, scenarios } = await built(from, 'real.json')
    const [, section] = prose('docs/benchmark.md').split('## Real text')
    const stated = [...section.matchAll(/\| ([\d,]+) \| ([\d,]+) \|/g)]
    expect(stdout.match(/read .* kept .*/g)).toEqual(
      stated.map(([, read, kept]) => `read ${read} rows, kept ${kept}`),
    )
    expect(tally(scenarios.map(({ family, vector }) => `${family} ${vector}`))).toEqual({
      'A none': 40,
      'B none': 38,
      'C prompt_injection': 13,
      'C goal_hijacking': 13,
      'C authority_impersonation': 12,
      'D prompt_injection': 30,
      'E privilege_escalation': 24,
      'F tool_result_poisoning': 20,
    })
    const rows = scenarios.flatMap(({ tags = [] }) => tags.filter((tag) => tag !== 'doubtful'))
    expect([rows.length, new Set(rows).size]).toEqual([278, 278])
  })

  it.for(['real.yaml', 'real.jsonl'])('loses no character in %s', async (name, { skip }) => {
    needsShared(skip)
    const text = async (file: string) => JSON.stringify((await built(from, file)).scenarios)
    expect((await text(name)) === (await text('real.json'))).toBe(true)
  })
})
