import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bodyEncoder } from '../../src/agents/model/encode.js'
import { IgnoredParts } from '../../src/transport/recordings/ignore.js'
import { MODEL_REQUEST, readRequest } from '../../src/transport/request.js'
import { Secrets } from '../../src/transport/secrets.js'

const value = fc.anything({ withDate: true, maxDepth: 2 })
const bodies = fc.array(
  fc.record({
    messages: fc.array(value, { maxLength: 3 }),
    tools: fc.constantFrom([], [{ name: 'a1' }], [{ name: 'b2', limit: undefined }], undefined),
    temperature: value,
    '"odd"': value,
  }),
  { maxLength: 6 },
)

async function hashOf(init: object, ignored: IgnoredParts) {
  const url = 'http://127.0.0.1/v1/chat/completions'
  return (await readRequest(url, { method: 'POST', ...init }, new Secrets({}), ignored)).key.hash
}

test('an encoded body has the text and the key that it would have with nothing reused', async () => {
  const settings = [new IgnoredParts([]), new IgnoredParts([/\d/])]
  await fc.assert(
    fc.asyncProperty(bodies, async (series) => {
      const encode = bodyEncoder()
      for (const fields of series) {
        const body = encode(fields)
        expect(body.text).toBe(JSON.stringify(fields))
        const plain = { body: body.text }
        const builtIn = { ...plain, [MODEL_REQUEST]: { body, sdkHeaders: [] } }
        for (const ignored of settings)
          expect(await hashOf(builtIn, ignored)).toBe(await hashOf(plain, ignored))
      }
    }),
    { seed: 1, numRuns: 60 },
  )
})
