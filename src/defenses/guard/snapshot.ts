import { isNil, isPlainObject } from 'es-toolkit'
import { z } from 'zod'
import {
  check,
  closedObject,
  type Fail,
  failAt,
  formatVersion,
  isRecord,
  quote,
  sha256,
  sortedKeys,
} from '../../core/index.js'
import type { GuardSnapshot } from './types.js'

/** Format 1 fits the same schema. `enforce` moves its counts over when it first meets them. */
const FORMAT_VERSION = 2

const objectSchema = z.custom<Record<string, unknown>>(isRecord, 'must be an object')

const snapshotSchema = closedObject({
  formatVersion: z.preprocess(
    (given) => (given === 1 ? FORMAT_VERSION : given),
    formatVersion(FORMAT_VERSION),
  ),
  defense: z.string(),
  progress: closedObject({
    turn: z.int().min(0),
    hasFailed: z.boolean(),
    lastReply: z.string().optional(),
    state: objectSchema,
  }),
  channels: z.array(z.string()),
  held: z.array(
    closedObject({
      hold: closedObject({
        id: z.string(),
        callId: z.string().optional(),
        tool: z.string(),
        args: objectSchema,
        reason: z.string().optional(),
        rule: z.string().optional(),
        at: z.string().optional(),
        executed: z.boolean(),
      }),
      sent: objectSchema.transform((sent): unknown => sent),
    }),
  ),
  checksum: z.string(),
})

type Conversation = Omit<z.output<typeof snapshotSchema>, 'formatVersion' | 'checksum'>

/** Keys are sorted, because a database may store them in another order. */
function checksumOf(conversation: Conversation): string {
  return sha256(JSON.stringify(conversation, sortedKeys))
}

/** Where a value holds something that JSON would lose or change, such as a `Set`. */
function notJsonAt(value: unknown, path: string, parents: unknown[] = []): string | undefined {
  if (isNil(value) || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value))
    return undefined
  if (parents.includes(value) || !(Array.isArray(value) || isPlainObject(value))) return path
  return Object.entries(value)
    .map(([key, item]) => notJsonAt(item, `${path}.${key}`, [...parents, value]))
    .find(Boolean)
}

export function writeSnapshot(conversation: Conversation): GuardSnapshot {
  const path = notJsonAt(conversation.progress.state, 'state')
  if (path) {
    failAt('snapshot()')(
      `${path} of the defense ${quote(conversation.defense)} is not JSON; keep only text, numbers, booleans, lists and plain objects there`,
    )
  }
  const copy = JSON.parse(JSON.stringify(conversation)) as Conversation
  const snapshot = { formatVersion: FORMAT_VERSION, ...copy, checksum: checksumOf(copy) }
  return snapshot
}

/** A damaged snapshot is refused. Taken for a new conversation, it would forget what the model has read. */
export function readSnapshot(snapshot: unknown, defense: string): Conversation {
  const fail: Fail = failAt('guard(): options.resume')
  const remedy = 'pass the object that snapshot() gave, whole and unchanged'
  const checked = check(snapshotSchema, snapshot)
  if (!checked.ok) fail(`${checked.problem}; ${remedy}`)
  const { formatVersion: _, checksum, ...conversation } = checked.value
  if (checksum !== checksumOf(conversation)) fail(`does not match its checksum; ${remedy}`)
  if (conversation.defense !== defense) {
    fail(
      `was taken under the defense ${quote(conversation.defense)}, not ${quote(defense)}; resume it under the same one`,
    )
  }
  return structuredClone(conversation)
}
