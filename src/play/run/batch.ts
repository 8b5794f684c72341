import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { Env } from '../../core/index.js'
import {
  groupBy,
  readEpisodes,
  ruleSchema,
  savedToolSchema,
  toSavedTool,
} from '../../core/index.js'
import type { Finding } from '../../verdict/index.js'
import {
  cellLabel,
  checkEnforcement,
  checkHealth,
  costSettingsSchema,
  type Requests,
  type Row,
  toRow,
  totalRequests,
} from '../../verdict/index.js'
import { costSettingsOf } from './cost-settings.js'
import type { EpisodePool, Trial } from './pool.js'
import type { Case, Suite } from './suite.js'

/** Episodes that a command plays for its own use, as `generate`, `attack` and `baseline --accept` do. */
export interface Batch {
  cases: Case[]
  play: (pool: EpisodePool, each: Case) => Promise<Trial[]>
  /** For `baseline --accept`: the file to write. */
  baselineFile?: string
}

/** In a command's reply folder, beside the episodes. */
export const BATCH_FILE = 'batch.json'

/** What the command needs to know of the config, which only Vitest has loaded. */
const batchSetupSchema = z.object({
  pack: z.string().optional(),
  tools: z.array(savedToolSchema),
  userRules: z.array(ruleSchema),
  costSettings: costSettingsSchema.optional(),
  baselineFile: z.string().optional(),
})
export type BatchSetup = z.output<typeof batchSetupSchema>

export function batchSetupOf({ settings, pack }: Suite, batch: Batch, env: Env): BatchSetup {
  return {
    pack: pack.name,
    tools: pack.tools.map(toSavedTool),
    userRules: [...pack.userRules],
    costSettings: costSettingsOf(settings, env),
    baselineFile: batch.baselineFile,
  }
}

const batchFileSchema = z.object({
  /** Absent when the config could not be loaded. */
  setup: batchSetupSchema.optional(),
  /** What kept episodes from being played: a wrong config, a crash, a spent budget. */
  problems: z.array(z.string()),
})
export type BatchFile = z.output<typeof batchFileSchema>

export interface PlayedBatch extends BatchFile {
  rows: Row[]
  /** The problems, and every other reason not to rely on the episodes. */
  doubts: string[]
  requests?: Requests
}

const doubtsIn = (findings: readonly Finding[]): string[] =>
  findings.filter(({ level }) => level === 'inconclusive').map(({ message }) => message)

function doubtsAbout(rows: readonly Row[], setup?: BatchSetup): string[] {
  const ofCells = [...groupBy(rows, cellLabel)].flatMap(([label, own]) => {
    const firstTrials = own.filter(({ rerun }) => !rerun)
    return doubtsIn(checkHealth(own, firstTrials)).map((doubt) => `${label}: ${doubt}`)
  })
  return [...ofCells, ...doubtsIn(checkEnforcement(rows, setup?.costSettings))]
}

export async function readBatch(folder: string): Promise<PlayedBatch> {
  const text = await readFile(join(folder, BATCH_FILE), 'utf8')
  const { setup, problems } = batchFileSchema.parse(JSON.parse(text))
  const rows: Row[] = []
  for await (const episode of readEpisodes(folder)) rows.push(toRow(episode))
  const requests = totalRequests(rows.flatMap((row) => row.requests ?? []))
  return { setup, problems, rows, doubts: [...problems, ...doubtsAbout(rows, setup)], requests }
}
