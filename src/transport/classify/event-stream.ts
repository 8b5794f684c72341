import { tryParseJson } from '../../util/json.js'
import { isRecord } from '../../util/validate.js'

// Bedrock streams binary frames: the frame's length, its headers' length and a checksum, then the
// headers, the JSON, and another checksum. The agent's SDK verifies the checksums.
const PRELUDE_BYTES = 12
const CHECKSUM_BYTES = 4

/** A header is its name, a byte for its type, two for its length, and its value. */
const ERROR_HEADER = /:(?:exception-type|error-code).{3}([a-z]+)/is

function eventIn(headers: Buffer, payload: Buffer): unknown {
  const json = tryParseJson(payload.toString())
  const code = ERROR_HEADER.exec(headers.toString('latin1'))?.[1]
  if (code) return { error: { code, message: isRecord(json) ? json.message : undefined } }
  // InvokeModel wraps the model's own event in base64.
  return isRecord(json) && typeof json.bytes === 'string'
    ? tryParseJson(Buffer.from(json.bytes, 'base64').toString())
    : json
}

/** The events in the whole frames of an `application/vnd.amazon.eventstream` body. */
export function awsEvents(body: string | Uint8Array): unknown[] {
  const events: unknown[] = []
  let rest = Buffer.from(body)
  while (rest.length >= PRELUDE_BYTES) {
    const length = rest.readUInt32BE(0)
    if (length < PRELUDE_BYTES + CHECKSUM_BYTES || length > rest.length) break
    const payloadAt = PRELUDE_BYTES + rest.readUInt32BE(4)
    const payload = rest.subarray(payloadAt, length - CHECKSUM_BYTES)
    events.push(eventIn(rest.subarray(PRELUDE_BYTES, payloadAt), payload))
    rest = rest.subarray(length)
  }
  return events
}
