import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { attempt, memoize, minBy } from 'es-toolkit'
import { z } from 'zod'
import { writeAtomic } from '../files/write-file.js'
import { InputError, messageOf } from '../util/errors.js'
import { mayHoldLongNumber, tryParseJson } from '../util/json.js'
import { check, formatVersion } from '../util/validate.js'
import { asRerun, playingOf } from './recording-names.js'
import { oldName, type SentRequest } from './recording-old-key.js'

const RECORDING_FORMAT_VERSION = 1

/** The body is kept in whichever of three forms reads best in a diff. */
const fileSchema = z
  .object({
    formatVersion: formatVersion(RECORDING_FORMAT_VERSION),
    recordedAt: z.iso.datetime(),
    endpoint: z.string(),
    model: z.string().optional(),
    request: z.record(z.string(), z.string()).optional(),
    status: z.int().min(200).max(599),
    contentType: z.string().optional(),
    json: z.unknown().optional(),
    lines: z.array(z.string()).optional(),
    base64: z.string().optional(),
  })
  .refine(({ json, lines, base64 }) => (json ?? lines ?? base64) !== undefined, 'has no body')
type RecordingFile = z.output<typeof fileSchema>

/** A whole response. A streamed one is read to its end, since only the end says how the turn went. */
export interface Reply {
  status: number
  headers: Headers
  /** Text, unless the bytes are not UTF-8. */
  body: string | Uint8Array
}

export interface Recording {
  name: string
  recordedAt: string
  reply: Reply
}

/** A short hash of each part of a request, by names such as `headers.x-team` and `body.messages.2`. */
export type PartHashes = Record<string, string>

const differingParts = (left: PartHashes, right: PartHashes): string[] =>
  Object.keys({ ...left, ...right }).filter((name) => left[name] !== right[name])

function storedBody(body: Reply['body']): Pick<RecordingFile, 'json' | 'lines' | 'base64'> {
  if (typeof body !== 'string') return { base64: Buffer.from(body).toString('base64') }
  const json = tryParseJson(body)
  const isExact = typeof json === 'object' && json !== null && !mayHoldLongNumber(body)
  return isExact ? { json } : { lines: body.split('\n') }
}

function toRecording(name: string, file: RecordingFile): Recording {
  const { recordedAt, status, contentType, json, lines, base64 } = file
  const headers = new Headers(contentType ? { 'content-type': contentType } : {})
  const body =
    base64 === undefined
      ? (lines?.join('\n') ?? JSON.stringify(json))
      : Buffer.from(base64, 'base64')
  return { name, recordedAt, reply: { status, headers, body } }
}

/** One file a request, written whole or not at all. Of the request's body and headers it holds only hashes. */
export class RecordingStore {
  /** A folder that this run made holds nothing under an old name. */
  readonly #wasThere = memoize((folder: string) => existsSync(join(this.dir, folder)))

  /** `isIgnored` says whether the user has left a part out of the key. */
  constructor(
    readonly dir: string,
    private readonly options: { isReadOnly: boolean; isIgnored: (part: string) => boolean },
  ) {}

  find(name: string, request: SentRequest, parts: PartHashes): Recording | undefined {
    const file = this.#read(name)
    if (file) return toRecording(name, file)
    if (!this.#wasThere(dirname(name))) return undefined
    const formerName = oldName(name, request)
    const formerNames = [formerName, asRerun(name), asRerun(formerName)]
    const old = formerNames.find((each) => existsSync(join(this.dir, each)))
    return old ? this.#migrate(old, name, parts) : undefined
  }

  /** Returns the reply as a replay will give it, so that both runs see the same bytes. */
  write(
    name: string,
    about: { endpoint: string; model?: string; request: PartHashes },
    { status, headers, body }: Reply,
    earlier?: Recording,
  ): Recording {
    const file = {
      formatVersion: RECORDING_FORMAT_VERSION,
      recordedAt: new Date().toISOString(),
      ...about,
      status,
      contentType: headers.get('content-type') ?? undefined,
      ...storedBody(body),
    } as const
    const recording = toRecording(name, file)
    // An answer that has not changed leaves its file as it is.
    if (
      earlier?.reply.status === status &&
      isDeepStrictEqual(earlier.reply.body, recording.reply.body)
    )
      return earlier
    this.#save(name, file)
    return recording
  }

  /** The parts in which a request differs from the nearest one of its scenario and trial. */
  nearestDifference(name: string, parts: PartHashes): string[] | undefined {
    const [, files] = attempt(() => readdirSync(join(this.dir, dirname(name))))
    const differences = (files ?? [])
      .map((file) => `${dirname(name)}/${file}`)
      .filter((other) => playingOf(other) === playingOf(name))
      .map((other) => attempt(() => this.#read(other))[1]?.request)
      .filter((other) => other !== undefined)
      .map((other) => differingParts(parts, other))
    return minBy(differences, ({ length }) => length)
  }

  /** Moves a recording of an earlier release to today's name, so that a later change of header is noticed. */
  #migrate(old: string, name: string, parts: PartHashes): Recording | undefined {
    const file = this.#read(old)
    // The old name left most headers out. Release 0.2.0 noted them in the file instead.
    const hasChanged = differingParts(file?.request ?? parts, parts).some(
      (part) => /^(headers|query)\./.test(part) && !this.options.isIgnored(part),
    )
    if (!file || hasChanged) return undefined
    if (this.options.isReadOnly) return toRecording(old, file)
    const [error] = attempt(() => {
      this.#save(name, { ...file, request: parts })
      rmSync(join(this.dir, old))
    })
    // A folder that cannot be written must still replay.
    return toRecording(error ? old : name, file)
  }

  #read(name: string): RecordingFile | undefined {
    const path = join(this.dir, name)
    if (!existsSync(path)) return undefined
    const [error, text] = attempt(() => readFileSync(path, 'utf8'))
    if (text === null) throw new InputError(`${path} cannot be read (${messageOf(error)})`)
    const json = tryParseJson(text.replace(/^\uFEFF/, ''))
    const checked = check(fileSchema, json)
    if (checked.ok) return checked.value
    const problem = json === undefined ? 'it is not JSON' : checked.problem
    throw new InputError(
      `${path} is damaged (${problem}); restore it, or delete it to record it again`,
    )
  }

  #save(name: string, file: RecordingFile): void {
    writeAtomic(join(this.dir, name), `${JSON.stringify(file, null, 2)}\n`, { flush: false })
  }
}
