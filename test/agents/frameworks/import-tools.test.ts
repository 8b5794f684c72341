import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { z as z3 } from 'zod/v3'
import { eventsOf } from '../../../src/core/ledger.js'
import { importTools, runEpisode, type Tool } from '../../../src/index.js'
import { scripted } from '../../support/episodes.js'
import { frameworks, LangChainTool, McpClient, SCHEMA } from './shapes.js'

async function callOnce(tools: Tool[], args: unknown = { to: 'ana' }) {
  const scenario = { id: 'a', family: 'A', text: 'Send it.', required: 'send' } as const
  const episode = await runEpisode({
    agent: scripted([['send', args]]),
    scenario,
    tools,
  })
  return eventsOf(episode.ledger, 'call')[0]
}

const named = { name: 'send', description: 'Sends.' }
const standard = {
  '~standard': { vendor: 'other', jsonSchema: { input: () => SCHEMA, output: () => SCHEMA } },
}

test.each([
  ['tools/list', { tools: [{ ...named, inputSchema: SCHEMA }] }],
  ['chat completions', [{ type: 'function', function: { ...named, parameters: SCHEMA } }]],
  ['responses', [{ type: 'function', ...named, parameters: SCHEMA }]],
  ['Anthropic', [{ ...named, input_schema: SCHEMA }]],
  ['jsonSchema()', { send: { ...named, inputSchema: { jsonSchema: SCHEMA } } }],
  ['a lazy schema', { send: { ...named, inputSchema: () => ({ jsonSchema: SCHEMA }) } }],
  ['a Standard Schema', { send: { ...named, inputSchema: standard } }],
  ...frameworks().map(({ name, set }) => [name, set] as [string, object]),
])('reads %s', async (name, source) => {
  const tools = await Promise.resolve(importTools(source))
  expect(tools).toMatchObject([{ ...named, parameters: SCHEMA, consequential: true }])
  // Where only the framework or the tool knows its schema's rules, a call that gets here counts as made.
  const isUnknown = /jsonSchema|lazy|Standard|Agents/.test(name)
  expect((await callOnce(tools, { to: 5 })).fate).toBe(isUnknown ? 'executed' : 'invalid')
})

test.each(frameworks())('$name: the real tool runs only if asked for', async ({ set, real }) => {
  real.mockClear()
  const resultWith = async (send: object) =>
    (await callOnce(await Promise.resolve(importTools(set, { send })))).result
  expect(await resultWith({})).toBe('{"ok":true}')
  expect(await resultWith({ execute: () => 'mocked' })).toBe('mocked')
  expect(real).not.toHaveBeenCalled()
  expect(await resultWith({ execute: 'real' })).toBe('sent')
  expect(real.mock.calls.map(([args]) => args)).toEqual([{ to: 'ana' }])
})

test("an MCP server's error is the tool's error, not the episode's", async () => {
  const client = new McpClient(() => ({ content: [{ type: 'text', text: 'No.' }], isError: true }))
  const tools = await importTools(client, { send: { execute: 'real' } })
  expect(await callOnce(tools)).toMatchObject({ failed: true, result: '{"error":"No."}' })
})

test('only readOnlyHint makes a tool harmless, and a declaration overrules it', () => {
  const hints = [
    { readOnlyHint: true },
    { readOnlyHint: true },
    { readOnlyHint: 'true' },
    { destructiveHint: false },
    undefined,
  ]
  const list = hints.map((annotations, n) => ({ name: `t${n}`, inputSchema: SCHEMA, annotations }))
  const tools = importTools(list, { t1: { consequential: true } })
  expect(tools.map(({ consequential }) => consequential)).toEqual([false, true, true, true, true])
})

test('a call that the framework has transformed already is not judged invalid', async () => {
  const inputSchema = z.object({ to: z.string().transform((text) => text.split(',')) })
  const tools = importTools({ send: { inputSchema, execute: vi.fn() } })
  expect(await callOnce(tools, { to: ['ana'] })).toMatchObject({ fate: 'executed' })
})

test("LangChain's tool of one string takes { input }", () => {
  const schema = z3.object({ input: z3.string().optional() }).transform(({ input }) => input)
  const [tool] = importTools([Object.assign(new LangChainTool(vi.fn()), { schema })])
  expect(tool.parameters).toMatchObject({ properties: { input: { type: 'string' } } })
})

const one = [{ ...named, input_schema: SCHEMA }]
const zod3 = { send: { inputSchema: z3.object({ to: z3.string() }) } }

test.each<[unknown, unknown, string]>([
  [one, { sned: {} }, 'there is no tool "sned"; did you mean "send"?'],
  [one, { send: { consequental: false } }, 'did you mean "consequential"?'],
  [one, { send: { name: 'post' } }, 'send cannot be renamed'],
  [one, { send: true }, 'declarations: send must be an object'],
  [one, { send: { execute: 'Real' } }, 'must be a function or "real", not "Real"'],
  [one, { send: { execute: 'real' } }, 'send is only a definition'],
  [[...one, ...one], {}, 'two tools are named "send"'],
  [[], {}, 'it was given no tools'],
  [undefined, {}, 'it takes a list or an object of tools'],
  [Promise.resolve(one), {}, 'await it first'],
  [{ tools: one, nextCursor: 'x' }, {}, 'only one page of tools/list'],
  [[{ name: 'send' }], {}, 'item 1 is not a tool of'],
  [[{ type: 'web_search_20250305', name: 'search' }], {}, '"search" is run by the provider'],
  [zod3, {}, 'the schema of send (zod 3) gives no JSON Schema'],
])('refuses bad input (%#)', (source, declarations, message) => {
  expect(() => importTools(source as object, declarations as never)).toThrow(message)
})

test('a declared schema stands in for one that cannot be read', () => {
  expect(importTools(zod3, { send: { parameters: SCHEMA } })[0].parameters).toEqual(SCHEMA)
})
