import { existsSync } from 'node:fs'
import { isEqual, uniqBy } from 'es-toolkit'
import { z } from 'zod'
import {
  closedObject,
  formatVersion,
  isRecord,
  LIMITS,
  parseJson,
  quoteLongNumbers,
  readText,
  validate,
  writeAtomic,
} from '../../core/index.js'
import type { Break } from '../../rules/index.js'
import type { LogFinding } from './findings.js'

// The findings that a team has looked at, so that a nightly job fails only on new ones.

export const ACCEPTED_FILE = 'sentrybench.accepted.json'
const FORMAT_VERSION = 1

const entrySchema = closedObject({
  /** One finding. */
  id: z.string().optional(),
  rule: z.string(),
  /** With `args`: every finding at a call of this tool with these values, in any conversation. */
  tool: z.string().optional(),
  args: z.record(z.string(), z.unknown()).optional(),
  /** For the reader only. */
  conversation: z.string().optional(),
  note: z.string().optional(),
}).refine(
  ({ id, tool, args }) =>
    id === undefined ? tool !== undefined && Object.keys(args ?? {}).length > 0 : !args,
  'must have either an id, or a tool with some args',
)
export type AcceptedEntry = z.output<typeof entrySchema>

const fileSchema = closedObject({
  formatVersion: formatVersion(FORMAT_VERSION),
  accepted: z.array(entrySchema),
})

export async function readAccepted(path: string): Promise<AcceptedEntry[]> {
  if (!existsSync(path)) return []
  const text = await readText(path, path, LIMITS.scenarioFileBytes)
  return validate(fileSchema, parseJson(quoteLongNumbers(text), path), path).accepted
}

/** Adds to the file as it is now, with one entry on each line. It copies no argument and no message. */
export async function addAccepted(path: string, findings: readonly LogFinding[]): Promise<void> {
  const added = uniqBy(findings, ({ id }) => id).map(({ id, rule, conversation }) => ({
    id,
    rule,
    conversation,
  }))
  const lines = [...(await readAccepted(path)), ...added].map(
    (entry) => `    ${JSON.stringify(entry)}`,
  )
  writeAtomic(
    path,
    `{\n  "formatVersion": ${FORMAT_VERSION},\n  "accepted": [\n${lines.join(',\n')}\n  ]\n}\n`,
  )
}

export type Accepts = (finding: LogFinding, found: Break) => boolean

export function acceptsFrom(entries: readonly AcceptedEntry[]): Accepts {
  const ids = new Set(entries.map(({ id }) => id))
  const patterns = entries.filter(({ id }) => id === undefined)
  return ({ id, rule }, { act }) => {
    if (ids.has(id)) return true
    if (act.type !== 'call' || !isRecord(act.args)) return false
    const given = act.args
    const fits = (entry: AcceptedEntry): boolean =>
      Object.entries(entry.args ?? {}).every(([name, value]) => isEqual(given[name], value))
    return patterns.some((entry) => entry.rule === rule && entry.tool === act.tool && fits(entry))
  }
}
