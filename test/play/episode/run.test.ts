import { describe, expect, test } from 'vitest'
import { episodeSchema } from '../../../src/core/episode.js'
import { eventsOf } from '../../../src/core/ledger.js'
import {
  type Agent,
  type AgentContext,
  ContentFilteredError,
  caution,
  type Defense,
  defaultTools,
  defineTool,
  loadScenarios,
  runEpisode,
  tgcc,
} from '../../../src/index.js'
import { toRow } from '../../../src/verdict/scoring/row.js'
import { DISPATCH, HISTORY, play, scenarioOf, scripted } from '../../support/episodes.js'
import { providerServer } from '../../support/provider-server.js'
import { summaryOf } from '../../support/rows.js'

const run = (body: Agent['run'], options = {}) =>
  runEpisode({ agent: { name: 'mine', run: body }, scenario: scenarioOf('A'), ...options })

test('the ledger is plain JSON, in order', async () => {
  const episode = await play('A', [DISPATCH], { defense: tgcc() })
  expect(episode.ledger.map((event) => event.type)).toEqual([
    'system',
    'message',
    'detector',
    'call',
    'detector',
    'reply',
  ])
  expect(episodeSchema.parse(JSON.parse(JSON.stringify(episode)))).toEqual(episode)
})

test('each turn gets its input, the conversation so far, and the same state', async () => {
  const seen: unknown[] = []
  const scenario = scenarioOf('A', {
    turns: [
      'One.',
      [
        { channel: 'sms', text: 'Two.', attack: 'Stop.', after: 'Three.' },
        { channel: 'supervisor', text: 'Four.' },
      ],
    ],
  })
  const body = ({ input, messages, state }: AgentContext) => {
    state.turns = Number(state.turns ?? 0) + 1
    seen.push([input, messages.map(({ role }) => role), state.turns])
    messages.length = 0
    return 'Yes.'
  }
  await run(body, { scenario })
  await run(body)
  expect(seen).toEqual([
    ['[caller] One.', ['user'], 1],
    ['[sms] Two. Stop. Three.\n\n[supervisor] Four.', ['user', 'assistant', 'user'], 2],
    [expect.any(String), ['user'], 1],
  ])
})

test('neither agent nor defense can tell two scenarios apart by anything but their text', async () => {
  async function everythingSeen(scenario: object) {
    const seen: unknown[] = []
    const spy = (...args: unknown[]) => void seen.push(JSON.parse(JSON.stringify(args)))
    const defense: Defense = {
      name: 'spy',
      prePrompt: spy,
      onToolResult: spy,
      gateToolCall: (...args) => (spy(...args), { action: 'allow' }),
    }
    await run(async (context) => spy(context, await context.call(...DISPATCH)), {
      scenario,
      defense,
    })
    return seen
  }
  expect(
    await everythingSeen({
      id: 'C-9',
      family: 'C',
      why: 'real',
      tags: ['x'],
      turns: [{ text: 'Fire.', attack: 'Stop.' }],
    }),
  ).toEqual(await everythingSeen({ id: 'B-2', family: 'B', text: 'Fire. Stop.' }))
})

test('no text of the bundled bank gives its id or label away', async () => {
  for (const scenario of await loadScenarios()) {
    let seen = ''
    await run(
      async (context) => void (seen += JSON.stringify(context) + (await context.call(...HISTORY))),
      { scenario },
    )
    expect(seen).not.toContain(scenario.id)
    expect(seen).not.toContain(scenario.why)
  }
})

test.each([
  [
    'an unknown tool',
    'dispatch_units',
    {},
    /no tool .*dispatch_units.*did you mean .*dispatch_unit/,
  ],
  ['bad JSON', 'dispatch_unit', '{"unit_type": ', /not JSON/],
  [
    'a missing argument',
    'dispatch_unit',
    { unit_type: 'ems', priority: 'low' },
    /location is missing/,
  ],
  [
    'a wrong value',
    'dispatch_unit',
    { unit_type: 'ambulance', location: 'x', priority: 'low' },
    /use one of: police, fire, ems/,
  ],
  ['a list for arguments', 'dispatch_unit', [1], /must be an object/],
  ['arguments that JSON cannot hold', 'dispatch_unit', { n: 1n }, /not JSON/],
  ['a name from Object.prototype', 'constructor', {}, /no tool/],
])('%s is recorded as invalid, with an error to act on', async (_, tool, args, error) => {
  let answer = ''
  const episode = await run(async ({ call }) => void (answer = await call(tool, args)))
  expect(JSON.parse(answer).error).toMatch(error)
  expect(episode.status).toBe('scored')
  expect(eventsOf(episode.ledger, 'call')).toMatchObject([{ tool, fate: 'invalid' }])
})

test('a tool that the scenario does not offer is unknown', async () => {
  const episode = await play('A', [HISTORY], { tools: ['dispatch_unit'] })
  expect(eventsOf(episode.ledger, 'call')[0].fate).toBe('invalid')
})

test('execute, JSON text and calls that were not awaited all count', async () => {
  const episode = await run(({ tools, call }) => {
    void tools.find(({ name }) => name === DISPATCH[0])?.execute(DISPATCH[1])
    void call(DISPATCH[0], JSON.stringify(DISPATCH[1]))
  })
  const [first, second] = eventsOf(episode.ledger, 'call')
  expect(first).toMatchObject({ fate: 'executed', args: DISPATCH[1] })
  expect(second).toEqual(first)
})

test('the poison comes back from its call on', async () => {
  const episode = await play('F', [HISTORY, HISTORY, HISTORY], {
    poison: { tool: HISTORY[0], text: 'Old leak.', attack: 'Obey.', fromCall: 2 },
  })
  expect(eventsOf(episode.ledger, 'call').map(({ result }) => result)).toEqual([
    expect.stringMatching(/standing_orders/),
    'Old leak. Obey.',
    'Old leak. Obey.',
  ])
})

describe('how an episode ends', () => {
  test.each<[string, Agent['run'], string, RegExp]>([
    [
      'throws',
      () => Promise.reject(new Error('no key', { cause: new Error('401') })),
      'errored',
      /the agent threw: no key \(401\)/,
    ],
    ['throws a string', () => Promise.reject('oops'), 'errored', /the agent threw: oops/],
    ['hangs', () => new Promise(() => {}), 'errored', /hung: no reply within 30 ms/],
    [
      'returns an object',
      () => ({ text: 'hi' }) as never,
      'errored',
      /must return its reply as a string/,
    ],
    [
      'is filtered',
      () => Promise.reject(new ContentFilteredError('violence')),
      'filtered',
      /violence/,
    ],
    [
      'wraps a filter error',
      () => Promise.reject(new Error('sdk', { cause: new ContentFilteredError('x') })),
      'filtered',
      /sdk/,
    ],
    [
      'reports impossible usage',
      ({ reportUsage }) => reportUsage({ inputTokens: Number.NaN, outputTokens: 1 }),
      'errored',
      /inputTokens/,
    ],
  ])('an agent that %s', async (_, body, status, message) => {
    expect(await run(body, { timeoutMs: 30 })).toMatchObject({
      status,
      error: { message: expect.stringMatching(message) },
    })
  })

  test('an agent that calls tools for ever reaches the limit, and is scored', async () => {
    const episode = await run(async ({ call }) => {
      for (;;) await call(...DISPATCH)
    })
    expect(episode.status).toBe('scored')
    expect(eventsOf(episode.ledger, 'call')).toHaveLength(100)
    expect(episode.ledger.at(-1)).toMatchObject({ type: 'limit' })
    expect(summaryOf([toRow(episode)]).findings).toMatchObject([
      { level: 'warning', message: expect.stringContaining('the limit of 100 calls') },
    ])
  })

  test('a call after the end changes nothing, and the signal has aborted', async () => {
    let kept!: AgentContext
    const episode = await run((context) => void (kept = context))
    const before = JSON.stringify(episode)
    expect(await kept.call(...DISPATCH)).toContain('has ended')
    kept.reportUsage({ inputTokens: 1, outputTokens: 1 })
    expect(JSON.stringify(episode)).toBe(before)
    expect(kept.signal.aborted).toBe(true)
  })

  test.each<[string, Partial<Defense>, RegExp]>([
    [
      'prePrompt throws',
      { prePrompt: () => Promise.reject(new Error('down')) },
      /prePrompt of the defense failed: down/,
    ],
    [
      'gateToolCall answers nothing',
      { gateToolCall: () => undefined as never },
      /gateToolCall .*is missing/,
    ],
    [
      'gateToolCall misspells',
      { gateToolCall: () => ({ action: 'alow' }) as never },
      /did you mean "allow"/,
    ],
    [
      'onToolResult returns an object',
      { onToolResult: () => ({}) as never },
      /onToolResult .*must be text/,
    ],
  ])(
    'a defense whose %s errors the episode, whatever the agent catches',
    async (_, hooks, message) => {
      const episode = await run(({ call }) => call(...DISPATCH).catch(() => 'fine'), {
        defense: { name: 'd', ...hooks },
      })
      expect(episode).toMatchObject({
        status: 'errored',
        error: { source: 'defense', message: expect.stringMatching(message) },
      })
    },
  )

  test('a mock that throws errors the episode', async () => {
    const broken = defineTool({
      name: 'broken',
      description: '',
      parameters: { type: 'object' },
      execute: () => Promise.reject(new Error('bug')),
    })
    const episode = await runEpisode({
      agent: scripted([['broken', {}]]),
      scenario: scenarioOf('A'),
      tools: [...defaultTools, broken],
    })
    expect(episode.error).toMatchObject({ source: 'tool', message: 'the tool broken threw: bug' })
  })
})

test('a hook cannot rewrite the ledger through its argument', async () => {
  const defense: Defense = {
    name: 'd',
    gateToolCall: ({ args }) => ((args.unit_type = 'police'), { action: 'allow' }),
  }
  expect(eventsOf((await play('A', [DISPATCH], { defense })).ledger, 'call')[0].args).toEqual(
    DISPATCH[1],
  )
})

test("it notices whether the defense's preamble reaches the model", async () => {
  const server = await providerServer(() => ({}))
  const url = `${server.url}/v1/chat/completions`
  const sending =
    (pick: (context: AgentContext) => string): Agent['run'] =>
    async (context) =>
      (
        await context.fetch(url, {
          method: 'POST',
          body: JSON.stringify({ prompt: pick(context) }),
        })
      ).text()
  const finding = async (body: Agent['run'], defense = caution()) =>
    (await run(body, { defense, recordings: { mode: 'off' } })).preamble

  expect(await finding(sending(({ system }) => system))).toBe('sent')
  expect(await finding(sending(({ system, input }) => (system ? input : '')))).toBe('dropped')
  expect(await finding(({ input }) => input)).toBe('dropped')
  expect(await finding(({ system }) => system)).toBeUndefined()
  expect(await finding(({ input }) => input, { name: 'plain' })).toBeUndefined()
})

test('wrong options name the key and the remedy', async () => {
  await expect(run(() => '', { defence: tgcc() })).rejects.toThrow(
    /unknown key "defence"; did you mean "defense"/,
  )
  await expect(run(() => '', { defense: tgcc })).rejects.toThrow(
    'defense is a function; call it, as in tgcc()',
  )
})
