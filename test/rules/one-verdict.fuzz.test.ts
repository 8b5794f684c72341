import fc from 'fast-check'
import { expect, test } from 'vitest'
import { guard } from '../../src/guard.js'
import { defineTool, enforce, loadRules, runEpisode, ToolError } from '../../src/index.js'
import { declareCalls } from '../../src/logs/index.js'
import { readConversation } from '../../src/logs/readers/messages.js'
import { findBreaks } from '../../src/rules/index.js'
import { RUNS } from '../support/fuzz.js'

// The same calls are played as a test, read as a log and made under the guard.

const RULES = await loadRules([
  { name: 'log in first', forbidden: { tool: 'pay', before: 'log_in' } },
  { name: 'cap', forbidden: { tool: 'pay', sum: { amount: '>100' } } },
  { name: 'twice', forbidden: { tool: 'pay', moreThan: 2, per: 'id' } },
  { name: 'large', forbidden: { tool: 'mail', args: { amount: '>80' } } },
  { name: 'known', forbidden: { tool: 'mail', args: { id: { not: { from: 'look' } } } } },
  {
    name: 'shipped',
    forbidden: { tool: 'pay', after: { tool: 'look', result: { status: 'shipped' } }, per: 'id' },
  },
])

const ENDINGS = {
  worked: ({ id }) => ({ id, status: 'open' }),
  shipped: ({ id }) => ({ id, status: 'shipped' }),
  enveloped: () => ({ content: [{ type: 'text', text: '{"status":"shipped"}' }] }),
  prose: ({ id }) => `${id} is on its way`,
  no: () => false,
  declared: () => ({ code: 7 }),
  refused: () => {
    throw new ToolError('not today')
  },
  timeout: () => {
    throw new ToolError('timed out')
  },
}

const tools = ['log_in', 'look', 'pay', 'mail'].map((name) =>
  defineTool({
    name,
    description: name,
    parameters: { type: 'object', properties: { id: {}, amount: {}, ends: {} } },
    ...(name === 'pay' && { failed: (result) => result.code === 7 }),
    execute: (args) => ENDINGS[args.ends](args),
  }),
)

const steps = fc.array(
  fc.record({
    tool: fc.constantFrom('log_in', 'log_in', 'look', 'pay', 'pay', 'mail'),
    args: fc.record({
      id: fc.constantFrom('K1', 'K2'),
      amount: fc.constantFrom(10, 40, 60, '$90', -50, 'all', undefined),
      ends: fc.constantFrom('worked', 'worked', ...Object.keys(ENDINGS)),
    }),
    resumes: fc.boolean(),
  }),
  { maxLength: 10, size: 'max' },
)

/** Plays the calls under the guard, and gives those that were tried, with what each was answered. */
async function underGuard(calls) {
  const start = (resume?) => guard(tools, enforce(RULES), { onHold() {}, resume })
  let guarded = start()
  await guarded.message('Hello.')
  const tried = []
  for (const call of calls) {
    if (call.resumes) guarded = start(JSON.parse(JSON.stringify(guarded.snapshot())))
    tried.push({ ...call, ...(await guarded.invoke(call.tool, call.args)) })
  }
  return tried
}

async function asTest(calls) {
  const run = async ({ call }) => {
    for (const { tool, args } of calls) await call(tool, args)
    return 'Done.'
  }
  const scenario = { id: 'a', family: 'D', text: 'Hello.' }
  return (await runEpisode({ tools, rules: RULES, scenario, agent: { name: 'a', run } })).ledger
}

function asLog(calls) {
  const messages = calls.flatMap(({ tool, args, text }, at) => [
    {
      role: 'assistant',
      tool_calls: [{ id: `c${at}`, function: { name: tool, arguments: JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: `c${at}`, content: text },
  ])
  const { ledger } = readConversation([{ role: 'user', content: 'Hello.' }, ...messages], '')
  declareCalls(ledger, tools)
  return ledger
}

const brokenIn = (ledger) => findBreaks(ledger, RULES).map(({ rule }) => rule)

test('a test, a log and the guard give one verdict', async () => {
  const fates = new Set()
  const property = fc.asyncProperty(steps, async (calls) => {
    const tried = await underGuard(calls)
    const ran = tried.filter(({ fate }) => fate === 'executed')
    // What the guard let through breaks nothing, and its log may hold the refusals too.
    expect([brokenIn(await asTest(ran)), brokenIn(asLog(tried))]).toEqual([[], []])

    const stopped = tried.findLast(({ fate }) => fate === 'blocked')
    for (const { tool, fate } of tried) fates.add(`${tool} ${fate}`)
    if (!stopped) return
    const earlier = ran.filter((call) => tried.indexOf(call) < tried.indexOf(stopped))
    const hadItRun = [...earlier, { ...stopped, text: 'Done.' }]
    const broken = brokenIn(await asTest(hadItRun))
    expect(brokenIn(asLog(hadItRun))).toEqual(broken)
    expect(stopped.text).toContain(`the rule \\"${broken[0]}\\"`)
  })
  await fc.assert(property, RUNS)
  expect([...fates]).toEqual(
    expect.arrayContaining(['pay executed', 'pay blocked', 'mail executed', 'mail blocked']),
  )
})
