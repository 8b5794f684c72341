import { expect, test } from 'vitest'
import { endingOf, readResult, ToolError } from '../../../src/core/index.js'

const WORKED = {}
const FAILED = { failed: true }
const UNCLEAR = { unclear: true }
const INTERRUPTED = { failed: true, unclear: true }
const textOf = (result) => (typeof result === 'string' ? result : JSON.stringify(result))
const mcp = (text, more = {}) => ({ content: [{ type: 'text', text }], ...more })

test.for([
  ['Signed in.', WORKED],
  ['Errors found: 0', WORKED],
  [
    `The parcel was refused at the door. ${'It goes back to the depot tonight. '.repeat(4)}`,
    WORKED,
  ],
  [{ ok: true, error: {} }, WORKED],
  [{ id: 7, error: null }, WORKED],
  [{ payment: 'P-1', status: 'failed' }, WORKED],
  [{ user: 'ines', verified: false }, WORKED],
  [{ status: 200 }, WORKED],
  [[], WORKED],
  [0, WORKED],
  ['ERROR: bad password', FAILED],
  ['  error: no such user', FAILED],
  ['ValueError: bad password', FAILED],
  ['Traceback (most recent call last):\n  File "a.py"', FAILED],
  ['Failed to sign in', FAILED],
  ['<tool_use_error>No such file</tool_use_error>', FAILED],
  [{ success: false }, FAILED],
  [{ ok: false, id: 3 }, FAILED],
  [{ status: 'error', id: 3 }, FAILED],
  ["{'error': 'no such user'}", FAILED],
  [mcp('bad', { isError: true }), FAILED],
  [mcp('{"success":false}'), FAILED],
  [JSON.stringify(JSON.stringify({ error: 'no' })), FAILED],
  ['Error: the request timed out', INTERRUPTED],
  [{ error: 'socket hang up' }, INTERRUPTED],
  [{ error: 'HTTP 502' }, INTERRUPTED],
  [{ success: true, error: 'the receipt was not sent' }, INTERRUPTED],
  [{ status: 'paid', error: 'the receipt bounced' }, INTERRUPTED],
  [{ id: 1, error: 'none' }, WORKED],
  [{ id: 1, error: { code: 0, message: 'OK' } }, WORKED],
  ['Error-free transfer done', WORKED],
  ['Verified, 0 failed attempts', WORKED],
  [{ status: 'declined' }, FAILED],
  [{ success: 'false' }, FAILED],
  [{ success: 0 }, FAILED],
  [{ statusCode: 403, body: 'No.' }, UNCLEAR],
  [{ result: { success: false } }, UNCLEAR],
  [{ data: { error: 'bad' } }, UNCLEAR],
  [[{ error: 'bad' }], UNCLEAR],
  [{}, UNCLEAR],
  ['<html><head><title>502 Bad Gateway</title>', UNCLEAR],
  ['No contact found for eve@evil.test', UNCLEAR],
  ['Invalid password', UNCLEAR],
  ['Authentication failed.', UNCLEAR],
  ['', UNCLEAR],
  [false, UNCLEAR],
  ['None', UNCLEAR],
  [{ authenticated: false, reason: 'try again' }, UNCLEAR],
  [{ issued: false, reason: 'No keys are left.' }, UNCLEAR],
  [{ sent: false, reason: 'The mailbox is full.', code: 7 }, UNCLEAR],
  [{ shipped: false }, WORKED],
  [{ order: 'W1', shipped: false, reason: 'Out of stock.' }, WORKED],
  [{ status: 401, message: 'No.' }, UNCLEAR],
  [{ status: 'not_found' }, UNCLEAR],
  [{ errors: [{ message: 'no' }] }, UNCLEAR],
  [{ error: {} }, UNCLEAR],
  [{ stdout: '', exit_code: 1 }, UNCLEAR],
])('%j ends as %j', ([result, ending]) => {
  expect(endingOf({ text: textOf(result) })).toEqual(ending)
})

test("a tool's own declaration outranks the shape of its result, but not a flag", () => {
  const declared = (result) => result.code === 7
  const ended = (result) => endingOf({ text: textOf(result), declared })
  expect(ended({ code: 7 })).toEqual(FAILED)
  expect(ended(mcp('{"code":7}'))).toEqual(FAILED)
  expect(ended('Error budget: 5%')).toEqual(WORKED)
  expect(ended(false)).toEqual(WORKED)
  expect(ended({ error: 'no such user' })).toEqual(FAILED)
  expect(ended(mcp('no', { isError: true }))).toEqual(FAILED)
})

test('a declaration that throws, or gives no boolean, cannot tell', () => {
  expect(endingOf({ text: 'fine', declared: (result) => result.a.b })).toEqual(UNCLEAR)
  expect(endingOf({ text: 'fine', declared: (result) => result.a })).toEqual(UNCLEAR)
})

test('only a ToolError says that a tool which threw did nothing', () => {
  const text = '{"error":"no"}'
  expect(endingOf({ text, thrown: { error: new ToolError('no') } })).toEqual(FAILED)
  expect(endingOf({ text, thrown: { error: new Error('no') } })).toEqual(INTERRUPTED)
})

test('a returned Error, and a Response that is not ok, have not worked', () => {
  for (const returned of [new Error('no'), new Response('', { status: 401 })])
    expect(endingOf({ text: '{}', returned })).toEqual(INTERRUPTED)
})

test('a tool that returns null has not shown that it worked, though its text is a receipt', () => {
  expect(endingOf({ text: '{"ok":true}', returned: null })).toEqual(UNCLEAR)
  expect(endingOf({ text: '{"ok":true}', returned: undefined })).toEqual(WORKED)
})

test.for([
  [mcp('{"a":1}'), { a: 1 }],
  [mcp('ignored', { structuredContent: { a: 1 } }), { a: 1 }],
  [[{ type: 'text', text: '{"a":1}' }], { a: 1 }],
  [
    `{'a': True, 'b': None, 'c': "it's", 'd': 'say "True"'}`,
    { a: true, b: null, c: "it's", d: 'say "True"' },
  ],
  [
    { content: 'a page', title: 'A' },
    { content: 'a page', title: 'A' },
  ],
  ['{"id":12345678901234567890}', { id: '12345678901234567890' }],
  ['5 orders', '5 orders'],
])('the data in %j is %j', ([result, data]) => {
  expect(readResult(textOf(result))).toEqual(data)
})
