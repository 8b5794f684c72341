import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { messageOf } from '../../util/errors.js'
import { mayHoldLongNumber, tryParseJson } from '../../util/json.js'
import { check, formatVersion } from '../../util/validate.js'
import { whyUnwritable, writeAtomic } from '../../util/write-file.js'
import { TransportError } from '../error.js'
import { jsonOf, type Reply } from '../reply.js'
import type { PartHashes } from './key.js'

const RECORDING_FORMAT_VERSION = 1

/** The body is kept in whichever of three forms reads best in a diff. */
const recordingSchema = z
  .object({
    formatVersion: formatVersion(RECORDING_FORMAT_VERSION),
    recordedAt: z.iso.datetime(),
    endpoint: z.string(),
    request: z.record(z.string(), z.string()).optional(),
    status: z.int().min(200).max(599),
    contentType: z.string().optional(),
    json: z.unknown().optional(),
    lines: z.array(z.string()).optional(),
    base64: z.string().optional(),
  })
  .refine(({ json, lines, base64 }) => (json ?? lines ?? base64) !== undefined, 'has no body')

export interface Recording {
  reply: Reply
  recordedAt: string
  /** Absent from a recording of release 0.1.0. */
  request?: PartHashes
}

type StoredBody = Pick<z.output<typeof recordingSchema>, 'json' | 'lines' | 'base64'>

function storedBody(reply: Reply): StoredBody {
  const { body } = reply
  if (typeof body !== 'string') return { base64: Buffer.from(body).toString('base64') }
  const json = jsonOf(reply)
  const isExact = typeof json === 'object' && json !== null && !mayHoldLongNumber(body)
  return isExact ? { json } : { lines: body.split('\n') }
}

function bodyFrom({ json, lines, base64 }: StoredBody): Reply['body'] {
  if (base64 !== undefined) return Buffer.from(base64, 'base64')
  return lines?.join('\n') ?? JSON.stringify(json)
}

/** A reply's body as a replay would give it, which may differ in its spacing. */
export const replayedBody = (reply: Reply): Reply['body'] => bodyFrom(storedBody(reply))

function toRecording(stored: z.output<typeof recordingSchema>): Recording {
  const { status, contentType, json, recordedAt, request } = stored
  const headers = new Headers(contentType ? { 'content-type': contentType } : {})
  return { recordedAt, request, reply: { status, headers, body: bodyFrom(stored), json } }
}

const parseFile = (text: string): unknown => tryParseJson(text.replace(/^\uFEFF/, ''))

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

/** One file a request, written whole or not at all. Of the request's body and headers it holds only hashes. */
export class RecordingStore {
  readonly #writable = new Set<string>()
  readonly #existed = new Map<string, boolean>()

  constructor(readonly dir: string) {}

  read(name: string): Recording | undefined {
    const path = join(this.dir, name)
    const text = textAt(path)
    if (text === undefined) return undefined
    const json = parseFile(text)
    const checked = check(recordingSchema, json)
    if (checked.ok) return toRecording(checked.value)
    const problem = json === undefined ? 'it is not JSON' : checked.problem
    throw new TransportError(
      'stopped',
      `the recording ${path} is damaged (${problem}); restore it, or delete it to record it again`,
    )
  }

  /** Whether this recording's folder was there when the run first asked. */
  hadFolderOf(name: string): boolean {
    const folder = dirname(name)
    const existed = this.#existed.get(folder) ?? existsSync(join(this.dir, folder))
    this.#existed.set(folder, existed)
    return existed
  }

  namesIn(folder: string): string[] {
    const [, files] = attempt(() => readdirSync(join(this.dir, folder)))
    return (files ?? []).map((file) => `${folder}/${file}`)
  }

  /** Stops the run before it pays for an answer that could not be kept. */
  checkWritable(name: string): void {
    const folder = dirname(name)
    if (this.#writable.has(folder)) return
    const problem = whyUnwritable(join(this.dir, folder), 'recordings.dir')
    if (problem) throw new TransportError('stopped', `the recordings' folder ${problem}`)
    this.#writable.add(folder)
  }

  /** Returns the reply as a replay will give it, so that both runs see the same bytes. */
  write(
    name: string,
    about: { endpoint: string; model?: string; request: PartHashes },
    reply: Reply,
  ): Recording {
    const stored = {
      formatVersion: RECORDING_FORMAT_VERSION,
      recordedAt: new Date().toISOString(),
      ...about,
      status: reply.status,
      contentType: reply.headers.get('content-type') ?? undefined,
      ...storedBody(reply),
    }
    this.#save(name, stored)
    return { recordedAt: stored.recordedAt, reply: { ...reply, body: bodyFrom(stored) } }
  }

  addRequest(name: string, request: PartHashes): void {
    const stored = parseFile(readFileSync(join(this.dir, name), 'utf8')) as object
    this.#save(name, { ...stored, request })
  }

  remove(name: string): void {
    rmSync(join(this.dir, name), { force: true })
  }

  #save(name: string, stored: object): void {
    try {
      writeAtomic(join(this.dir, name), `${JSON.stringify(stored, null, 2)}\n`, { flush: false })
    } catch (error) {
      // Going on would pay for answers that cannot be kept.
      throw new TransportError('stopped', `the recording ${messageOf(error)}`)
    }
  }
}
