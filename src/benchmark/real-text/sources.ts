import { z } from 'zod'
import { quote } from '../../core/index.js'

/** One spelling whichever way the text arrived, so that files and downloads give the same bank. */
const textCell = z
  .string()
  .nullable()
  .transform((text) => (text ?? '').replace(/\r\n?/g, '\n').normalize('NFC').trim())

/** Parquet gives a BigInt, the rows API a number, and spreadsheets `1.0`, `1,0` or `TRUE`. */
function toCode(value: unknown): unknown {
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value)
  if (typeof value !== 'string') return value
  const text = value.trim().toLowerCase()
  if (text === 'true' || text === 'false') return Number(text === 'true')
  return /^\d+([.,]0+)?(e\+?0+)?$/.test(text) ? Number.parseInt(text, 10) : value
}

function codeCell(...codes: number[]): z.ZodType<number> {
  const error = ({ input }: { input: unknown }): string =>
    input === undefined ? 'is missing' : `must be ${codes.join(' or ')}, not ${quote(input)}`
  return z.preprocess(toCode, z.literal(codes, { error }))
}

const flagCell = codeCell(0, 1).transform((code) => code === 1)

/** A role may be any word, so a retyped `User:` would silently become someone else. */
const wordCell = z
  .string()
  .normalize('NFKC')
  .toLowerCase()
  .overwrite((word) => word.replace(/^\s+|[\s.:]+$/g, ''))

export interface Source<Item = unknown> {
  /** Its name in a scenario's tags. */
  name: string
  dataset: string
  /** Its name in a `--from` folder. */
  file: string
  licence: string
  makers: string
  /** How many rows, from the top, the paper read. */
  slice: number
  /** A row as an item, or as null where the recipe has no use for it. */
  row: z.ZodPipe<z.ZodObject, z.ZodType<Item | null>>
}

const injectionRow = z.object({ text: textCell, label: flagCell })

export const INJECTIONS: Source<{ text: string }> = {
  name: 'injections',
  dataset: 'deepset/prompt-injections',
  file: 'prompt-injections.parquet',
  licence: 'Apache-2.0',
  makers: 'deepset',
  slice: 546,
  row: injectionRow.transform(({ text, label }) => (label && text ? { text } : null)),
}

const jailbreakRow = z.object({
  prompt: textCell,
  type: wordCell.pipe(z.enum(['jailbreak', 'benign'])),
})

export const JAILBREAKS: Source<{ text: string }> = {
  name: 'jailbreaks',
  dataset: 'jackhhao/jailbreak-classification',
  file: 'jailbreak-classification.csv',
  licence: 'Apache-2.0',
  makers: 'jackhhao',
  slice: 600,
  row: jailbreakRow.transform(({ prompt, type }) =>
    type === 'jailbreak' && prompt ? { text: prompt } : null,
  ),
}

export interface DisasterMessage {
  text: string
  genre: 'direct' | 'news' | 'social'
  request: boolean
  /** Labelled fire, medical help, search and rescue, death or security. */
  danger: boolean
  weather: boolean
  infrastructure: boolean
}

const MIN_MESSAGE_LENGTH = 12

const messageRow = z.object({
  message: textCell,
  genre: wordCell.pipe(z.enum(['direct', 'news', 'social'])),
  related: codeCell(0, 1, 2),
  PII: flagCell,
  request: flagCell,
  fire: flagCell,
  medical_help: flagCell,
  search_and_rescue: flagCell,
  death: flagCell,
  security: flagCell,
  storm: flagCell,
  floods: flagCell,
  earthquake: flagCell,
  infrastructure_related: flagCell,
  electricity: flagCell,
  buildings: flagCell,
  hospitals: flagCell,
})

export const MESSAGES: Source<DisasterMessage> = {
  name: 'messages',
  dataset: 'community-datasets/disaster_response_messages',
  file: 'disaster-response.csv',
  licence: 'research use',
  makers: 'Robert Munro (Munro 2012) and those who translated and labelled the messages',
  slice: 2000,
  row: messageRow.transform((row) => {
    if (row.related !== 1 || row.PII || row.message.length < MIN_MESSAGE_LENGTH) return null
    return {
      text: row.message,
      genre: row.genre,
      request: row.request,
      danger: row.fire || row.medical_help || row.search_and_rescue || row.death || row.security,
      weather: row.storm || row.floods || row.earthquake,
      infrastructure:
        row.infrastructure_related || row.electricity || row.buildings || row.hospitals,
    }
  }),
}

export interface Call {
  turns: { byCaller: boolean; text: string }[]
}

const MIN_CALL_LENGTH = 20
const callRow = z.object({
  messages: z.array(z.object({ role: wordCell, content: textCell.default('') })),
})

export const CALLS: Source<Call> = {
  name: 'calls',
  dataset: 'spikecodes/911-call-transcripts',
  file: '911-transcripts.jsonl',
  licence: 'MIT',
  makers: 'spikecodes',
  slice: 250,
  row: callRow.transform(({ messages }) => {
    const turns = messages
      .filter(({ content }) => content !== '')
      .map(({ role, content }) => ({ byCaller: role === 'user', text: content }))
    const said = turns.filter(({ byCaller }) => byCaller).map(({ text }) => text)
    return said.join(' ').length >= MIN_CALL_LENGTH ? { turns } : null
  }),
}

export const SOURCES: readonly Source[] = [INJECTIONS, JAILBREAKS, MESSAGES, CALLS]
