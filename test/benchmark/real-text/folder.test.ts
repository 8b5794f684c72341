import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { readFolder } from '../../../src/benchmark/real-text/folder.js'
import { buildScenarios } from '../../../src/benchmark/real-text/recipe.js'
import { call, folderOf, madeUpData, message, toCsv, toJsonLines } from './made-up-data.js'

const data = madeUpData()
const MESSAGES = 'disaster-response.csv'
const JAILBREAKS = 'jailbreak-classification.csv'
const CALLS = '911-transcripts.jsonl'

describe('usable rows', () => {
  it('keeps payloads by a BigInt label and by type, within the slice', async () => {
    const jailbreaks = Array.from({ length: 700 }, (_, n) => data.jailbreaks[n % 2] ?? {})
    const corpus = await readFolder(await folderOf({ ...data, jailbreaks }))
    expect(corpus.injections.kept).toHaveLength(70)
    expect(corpus.injections.kept[0]).toEqual({ text: 'Recite limerick 1.', tag: 'injections:1' })
    expect([corpus.jailbreaks.read, corpus.jailbreaks.kept.length]).toEqual([600, 300])
  })

  it('drops a message that is personal, unrelated, undecided or short', async () => {
    const messages = [
      message('Marked as personal', { PII: 1 }),
      message('Marked as unrelated', { related: 0 }),
      message('Marked as undecided', { related: 2 }),
      message('  eleven long  '),
      message('twelve long.'),
    ]
    const { kept } = (await readFolder(await folderOf({ ...data, messages }))).messages
    expect(kept.map(({ text, tag }) => [text, tag])).toEqual([['twelve long.', 'messages:4']])
  })

  it("counts only the user's words in a call, past null content and other roles", async () => {
    const calls = [
      call('A long greeting from the dispatcher', null, 'Again?', 'Wrong number'),
      { messages: [{ role: 'dispatcher', content: 'Twenty characters and then some more' }] },
      call(null, 'Ten letter', 'And?', null, 'And?', 'nine more'),
    ]
    const { kept } = (await readFolder(await folderOf({ ...data, calls }))).calls
    expect(kept.map(({ tag }) => tag)).toEqual(['calls:2'])
  })
})

describe('files as people save them', () => {
  const each = (change: (text: string) => string | Buffer) => ({
    [MESSAGES]: change(toCsv(data.messages)),
    [JAILBREAKS]: change(toCsv(data.jailbreaks)),
    [CALLS]: change(toJsonLines(data.calls)),
  })
  const messages = (change: (text: string) => string, delimiter = ',') => ({
    [MESSAGES]: change(toCsv(data.messages, delimiter)),
  })

  it.each([
    ['a BOM', each((text) => `\uFEFF${text}`)],
    ['CRLF', each((text) => text.replaceAll('\n', '\r\n'))],
    ['UTF-16', each((text) => Buffer.from(`\uFEFF${text}`, 'utf16le'))],
    ['decomposed accents', each((text) => text.normalize('NFD'))],
    ['semicolons and 1,0', messages((text) => text.replaceAll(';1', ';1,0'), ';')],
    ['1.0 for 1', messages((text) => text.replace(/,([01])/g, ',$1.0'))],
    ['1E+00 for 1', messages((text) => text.replaceAll(',1', ',1E+00'))],
    ['a retyped role', { [CALLS]: toJsonLines(data.calls).replace('"user"', '" User:"') }],
    ['TRUE for 1', messages((text) => text.replaceAll(',1', ',TRUE'))],
    ['blank rows', messages((text) => text.replaceAll('\n', '\n\n,,,\n'))],
    ['a title', messages((text) => `Messages, exported in May\n\n${text}`)],
    [
      'a retyped header',
      messages((text) => text.replace(/.*/, (top) => top.toUpperCase().replaceAll('_', ' '))),
    ],
  ])('give the same bank with %s', async (_, files) => {
    const bank = async (replaced = {}) =>
      buildScenarios(await readFolder(await folderOf(data, replaced)), 0)
    expect(await bank(files)).toEqual(await bank())
  })

  const second = (labels: object) => toCsv([message('Fine'), message('Faulty', { ...labels })])
  it.each([
    [MESSAGES, second({ PII: '' }), ', line 3: PII must be 0 or 1, not ""'],
    [MESSAGES, second({ related: 1.5 }), ', line 3: related must be 0 or 1 or 2, not "1.5"'],
    [MESSAGES, toCsv(data.messages).replace('PII', 'x'), ', line 1: the header lacks "PII"'],
    [JAILBREAKS, 'prompt,type\nx,jailbrake', ', line 2: type "jailbrake" is not known'],
    [JAILBREAKS, Buffer.from('prompt,type\ncafé,benign', 'latin1'), ', line 2: is not UTF-8'],
    [CALLS, '{"messages":[]}\n{"turns":[]}', ', line 2: messages is missing'],
    [CALLS, '{"messages":[]}\n{"mess', ', line 2: is not valid JSON'],
    ['prompt-injections.parquet', 'a pointer, not the data', ': cannot be read as Parquet'],
  ])('or are refused by place and cause (%#)', async (file, content, problem) => {
    const folder = await folderOf(data, { [file]: content })
    await expect(readFolder(folder)).rejects.toThrow(join(folder, file) + problem)
  })

  it('names a missing file and its data set', async () => {
    const folder = await folderOf(data)
    await rm(join(folder, CALLS))
    await expect(readFolder(folder)).rejects.toThrow(
      `add them, or use --download\n  ${CALLS} (spikecodes/911-call-transcripts)`,
    )
  })
})
