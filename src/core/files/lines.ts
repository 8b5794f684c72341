import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { noop } from 'es-toolkit'

const CHUNK = 2 ** 18

/** A file's bytes as UTF-8, unzipped if its name ends in .gz. UTF-16 is known by its byte order mark. */
export async function* readChunks(path: string): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { highWaterMark: CHUNK })
  let decoder: InstanceType<typeof TextDecoder> | null | undefined
  for await (const chunk of /\.gz$/i.test(path)
    ? pipeline(file, createGunzip({ chunkSize: CHUNK }), noop)
    : file) {
    const encoding = decoder === undefined ? getBOMEncoding(chunk as Buffer) : null
    decoder ??= encoding?.startsWith('utf-16') ? new TextDecoder(encoding) : null
    yield decoder
      ? Buffer.from(decoder.decode(chunk as Buffer, { stream: true }))
      : (chunk as Buffer)
  }
}

export const readLines = (path: string): AsyncGenerator<(Buffer | null)[]> =>
  linesIn(readChunks(path), Infinity)

/** The lines, some at a time. One that is longer than `maxBytes` comes as null, and is never held whole. */
export async function* linesIn(
  chunks: AsyncIterable<Buffer>,
  maxBytes: number,
): AsyncGenerator<(Buffer | null)[]> {
  let [start, size]: [Buffer[], number] = [[], 0]
  const lineTo = (end: Buffer): Buffer | null => {
    const line =
      size + end.length > maxBytes ? null : size > 0 ? Buffer.concat([...start, end]) : end
    ;[start, size] = [[], 0]
    return line
  }
  for await (const chunk of chunks) {
    const lines: (Buffer | null)[] = []
    let from = 0
    for (let at = chunk.indexOf(10); at >= 0; from = at + 1, at = chunk.indexOf(10, from))
      lines.push(lineTo(chunk.subarray(from, at)))
    size += chunk.length - from
    if (size <= maxBytes) start.push(chunk.subarray(from))
    yield lines
  }
  yield [lineTo(Buffer.alloc(0))]
}
