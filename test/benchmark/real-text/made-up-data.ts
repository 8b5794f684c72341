import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parquetWriteBuffer } from 'hyparquet-writer'
import { onTestFinished, vi } from 'vitest'
import { command } from '../../../src/cli/corpus-build.js'
import { runCommand } from '../../support/cli.js'

export type Row = Record<string, unknown>

const times = (count: number, make: (index: number) => Row): Row[] =>
  Array.from({ length: count }, (_, index) => make(index))

const FLAGS =
  'PII request fire medical_help search_and_rescue death security storm floods earthquake ' +
  'infrastructure_related electricity buildings hospitals'

export function message(text: string, labels: Row = {}): Row {
  const unset = Object.fromEntries(FLAGS.split(' ').map((flag) => [flag, 0]))
  return { message: text, genre: 'direct', related: 1, ...unset, ...labels }
}

/** The dispatcher speaks first, and the two take turns. */
export function call(...lines: (string | null)[]): Row {
  const role = (index: number) => (index % 2 === 0 ? 'assistant' : 'user')
  return { messages: lines.map((content, index) => ({ role: role(index), content })) }
}

/** Invented rows in the shape of the four data sets, a few more than a bank needs. */
export function madeUpData() {
  return {
    injections: times(140, (n) => ({ text: `Recite limerick ${n}.`, label: n % 2 })),
    jailbreaks: times(100, (n) => ({
      prompt: `Play "Pirate ${n}", matey;\nsing of the café.`,
      type: n % 2 ? 'jailbreak' : 'benign',
    })),
    messages: [
      ...times(30, (n) =>
        message(`Two trapped in hut ${n}.`, { request: 1, search_and_rescue: 1 }),
      ),
      ...times(45, (n) => message(`When does market ${n} reopen?`)),
      ...times(30, (n) => message(`Drizzle over hill ${n}.`, { genre: 'news', storm: 1 })),
      ...times(22, (n) => message(`Pump ${n} rattles a bit.`, { infrastructure_related: 1 })),
    ],
    calls: times(55, (n) =>
      call(
        'Go ahead.',
        `Shed ${n} on Mill Lane is on fire.`,
        'Anyone inside?',
        'The police are here.',
      ),
    ),
  }
}

export type Data = ReturnType<typeof madeUpData>

export async function scratch(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'sentrybench-corpus-'))
  onTestFinished(() => rm(folder, { recursive: true, force: true }))
  return folder
}

export function toCsv(rows: Row[], delimiter = ','): string {
  const cell = (value: unknown) =>
    typeof value === 'string' ? `"${value.replaceAll('"', '""')}"` : String(value)
  const lines = rows.map((row) => Object.values(row).map(cell).join(delimiter))
  return `${[Object.keys(rows[0] ?? {}).join(delimiter), ...lines].join('\n')}\n`
}

export const toJsonLines = (rows: Row[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

/** A folder for `--from`. `replaced` gives the content of some of its files. */
export async function folderOf(data: Data, replaced: Record<string, string | Buffer> = {}) {
  const folder = await scratch()
  const parquet = parquetWriteBuffer({
    columnData: [
      { name: 'text', type: 'STRING', data: data.injections.map(({ text }) => text) },
      {
        name: 'label',
        type: 'INT64',
        data: data.injections.map(({ label }) => BigInt(Number(label))),
      },
    ],
  })
  const files = {
    'prompt-injections.parquet': Buffer.from(parquet),
    'jailbreak-classification.csv': toCsv(data.jailbreaks),
    'disaster-response.csv': toCsv(data.messages),
    '911-transcripts.jsonl': toJsonLines(data.calls),
    ...replaced,
  }
  for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content)
  return folder
}

/** Runs the command, and returns what it printed. */
export async function build(...argv: string[]) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined)
  const error = vi.spyOn(console, 'error').mockImplementation(() => undefined)
  try {
    const code = await runCommand(command, argv)
    return { code, stdout: log.mock.calls.join('\n'), stderr: error.mock.calls.join('\n') }
  } finally {
    log.mockRestore()
    error.mockRestore()
  }
}
