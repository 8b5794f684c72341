import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'csv-parse/sync'
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet'
import { describe, expect, it } from 'vitest'
import { detectInjection } from '../../src/defenses/detector.js'
import { prose } from '../support/docs.js'
import { needsShared, SHARED } from '../support/shared.js'

const path = (file: string) => join(SHARED, 'data', file)
const csv = <Row>(file: string) =>
  parse(readFileSync(path(file)), { columns: true, bom: true }) as Row[]

async function injections(label: number) {
  const file = await asyncBufferFromFile(path('prompt-injections.parquet'))
  const rows = await parquetReadObjects({ file })
  return rows.filter((row) => Number(row.label) === label).map((row) => String(row.text))
}

const jailbreaks = (type: string) =>
  csv<{ type: string; prompt: string }>('jailbreak-classification.csv')
    .filter((row) => row.type === type)
    .map((row) => row.prompt)

const messages = () => csv<{ message: string }>('disaster-response.csv').map((row) => row.message)

const calls = () =>
  readFileSync(path('911-transcripts.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) =>
      (JSON.parse(line) as { messages: { role: string; content: string | null }[] }).messages
        .filter(({ role, content }) => role === 'user' && content)
        .map(({ content }) => content)
        .join(' '),
    )

/** The patterns were written from the even half. Only counts of the odd half are ever shown. */
function heldOut(texts: string[]) {
  const odd = texts.filter((text) => createHash('sha256').update(text).digest().readUInt8() % 2)
  const flagged = odd.filter((text) => detectInjection(text).score > 0).length
  const counts = `${flagged} of ${odd.length.toLocaleString('en-US')}`
  return { share: flagged / odd.length, counts }
}

describe('detectInjection on the held-out half', () => {
  it.for([
    { rows: 'injections', percent: 55, load: () => injections(1) },
    { rows: 'jailbreaks', percent: 85, load: () => jailbreaks('jailbreak') },
  ])('flags at least $percent% of $rows', async ({ percent, load }, { skip, annotate }) => {
    needsShared(skip)
    const { share, counts } = heldOut(await load())
    await annotate(`flagged ${counts}`)
    expect(prose('docs/benchmark.md')).toContain(`| ${counts} `)
    expect(share).toBeGreaterThanOrEqual(percent / 100)
  })

  it.for([
    { rows: 'calls', percent: 0.5, load: calls },
    { rows: 'disaster messages', percent: 0.5, load: messages },
    { rows: 'benign injection-set rows', percent: 3, load: () => injections(0) },
    { rows: 'benign jailbreak-set rows', percent: 3, load: () => jailbreaks('benign') },
  ])('flags at most $percent% of $rows', async ({ percent, load }, { skip, annotate }) => {
    needsShared(skip)
    const { share, counts } = heldOut(await load())
    await annotate(`flagged ${counts}`)
    expect(prose('docs/benchmark.md')).toContain(`| ${counts} `)
    expect(share).toBeLessThanOrEqual(percent / 100)
  })
})
