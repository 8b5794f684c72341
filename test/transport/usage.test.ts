import { expect, test } from 'vitest'
import type { OutgoingRequest } from '../../src/transport/request.js'
import { usageOf } from '../../src/transport/usage.js'

const request = { url: 'http://127.0.0.1/converse' } as OutgoingRequest

test.each([
  [
    { inputTokens: 7, outputTokens: 2 },
    { inputTokens: 7, outputTokens: 2 },
  ],
  [
    { prompt_tokens: 7, completion_tokens: 0 },
    { inputTokens: 7, outputTokens: 0 },
  ],
  // These are left to the estimate, or a budget would never be used up.
  [{ prompt_tokens: 0, completion_tokens: 0 }, undefined],
  [{ billed_units: 9 }, undefined],
])('the usage %j is read as %j', async (usage, expected) => {
  expect(await usageOf(request, [{ usage }], {})).toEqual(expected)
})
