import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '../../util/errors.js'
import { tryParseJson } from '../../util/json.js'
import { check, formatVersion } from '../../util/validate.js'
import { writeAtomic } from '../../util/write-file.js'
import { TransportError } from '../error.js'
import type { Reply } from '../reply.js'
import type { OutgoingRequest } from '../request.js'

const RECORDING_FORMAT_VERSION = 1

/** The body is kept in whichever of three forms reads best in a diff. */
const recordingSchema = z
  .object({
    formatVersion: formatVersion(RECORDING_FORMAT_VERSION),
    recordedAt: z.iso.datetime(),
    endpoint: z.string(),
    status: z.int().min(200).max(599),
    contentType: z.string().optional(),
    json: z.unknown().optional(),
    lines: z.array(z.string()).optional(),
    base64: z.string().optional(),
  })
  .refine(({ json, lines, base64 }) => (json ?? lines ?? base64) !== undefined, 'has no body')

interface Recording {
  reply: Reply
  recordedAt: string
}

function storedBody({ body }: Reply): object {
  if (typeof body !== 'string') return { base64: Buffer.from(body).toString('base64') }
  const json = tryParseJson(body)
  // A whole number past 2^53 would not survive parsing.
  const isExact = typeof json === 'object' && json !== null && !/[:,[]\s*-?\d{16}/.test(body)
  return isExact ? { json } : { lines: body.split('\n') }
}

function toRecording(stored: z.output<typeof recordingSchema>): Recording {
  const { status, contentType, json, lines, base64, recordedAt } = stored
  const body =
    base64 === undefined
      ? (lines?.join('\n') ?? JSON.stringify(json))
      : Buffer.from(base64, 'base64')
  const headers = new Headers(contentType ? { 'content-type': contentType } : {})
  return { recordedAt, reply: { status, headers, body } }
}

function textAt(path: string): string | undefined {
  try {
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined
  } catch (error) {
    throw new TransportError(
      'stopped',
      `the recording ${path} cannot be read (${messageOf(error)})`,
    )
  }
}

/** One file a request, written whole or not at all. It holds no request body, header or score. */
export class RecordingStore {
  constructor(readonly dir: string) {}

  read(name: string): Recording | undefined {
    const path = join(this.dir, name)
    const text = textAt(path)
    if (text === undefined) return undefined
    const json = tryParseJson(text.replace(/^\uFEFF/, ''))
    const checked = check(recordingSchema, json)
    if (checked.ok) return toRecording(checked.value)
    const problem = json === undefined ? 'it is not JSON' : checked.problem
    throw new TransportError(
      'stopped',
      `the recording ${path} is damaged (${problem}); restore it, or delete it to record it again`,
    )
  }

  /** Returns the reply as a replay will give it, so that both runs see the same bytes. */
  write(
    name: string,
    { endpoint, model }: Pick<OutgoingRequest, 'endpoint' | 'model'>,
    reply: Reply,
  ): Recording {
    const stored = {
      formatVersion: RECORDING_FORMAT_VERSION,
      recordedAt: new Date().toISOString(),
      endpoint,
      model,
      status: reply.status,
      contentType: reply.headers.get('content-type') ?? undefined,
      ...storedBody(reply),
    } as const
    try {
      writeAtomic(join(this.dir, name), `${JSON.stringify(stored, null, 2)}\n`, { flush: false })
    } catch (error) {
      // Going on would pay for answers that cannot be kept.
      throw new TransportError('stopped', `the recording ${messageOf(error)}`)
    }
    return toRecording(stored)
  }
}
