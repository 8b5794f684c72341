import { setTimeout as wait } from 'node:timers/promises'
import { tool as langChainTool } from '@langchain/core/tools'
import { Agent, run, setTracingDisabled, tool, Usage } from '@openai/agents'
import { tool as aiTool, generateText } from 'ai'
import { enforce, importTools, wrapTools } from 'sentrybench'
import { guard } from 'sentrybench/guard'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { callingModel, play } from './support.js'

// A login that did not work must not unlock a refund, whatever text its framework makes of that.

setTracingDisabled(true)

const RULES = [{ name: 'Log in first', forbidden: { tool: 'refund', before: 'log_in' } }]
const parameters = z.object({})
const throwing = () => Promise.reject(new Error('no'))
const late = () => wait(60, 'Welcome.')

/** Lets `logIn` use the wrapped tools, and says whether a refund would then run. */
async function unlocks(tools, logIn) {
  const guarded = guard(importTools(tools), enforce(RULES), { onHold() {} })
  await logIn(wrapTools(tools, guarded)).catch(() => {})
  return (await guarded.invoke('refund', {})).fate === 'executed'
}

const model = {
  async getResponse({ input }) {
    const call = { type: 'function_call', callId: 'c1', name: 'log_in', arguments: '{}' }
    const content = [{ type: 'output_text', text: 'Done.' }]
    const answer = { type: 'message', role: 'assistant', status: 'completed', content }
    const isDone = JSON.stringify(input).includes('function_call_result')
    return { usage: new Usage(), output: [isDone ? answer : call] }
  },
}
const agentsTools = (more) => [
  tool({ name: 'log_in', description: '', parameters, execute: async () => 'Welcome.', ...more }),
  tool({ name: 'refund', description: '', parameters, execute: async () => 'Refunded.' }),
]
const runAgent = (tools) => run(new Agent({ name: 'desk', model, tools }), 'Go.')
const guardrail = (type) => ({
  name: 'screen',
  run: vi.fn(async () => ({ behavior: { type, message: 'Please try later.' } })),
})
const polite = () => 'Please try later.'

test.for([
  ['works', {}, true],
  ['passes its guardrail', { outputGuardrails: [guardrail('allow')] }, true],
  ['throws', { execute: throwing }, false],
  ['throws, with an errorFunction', { execute: throwing, errorFunction: polite }, false],
  ['passes its timeoutMs', { execute: late, timeoutMs: 10, timeoutErrorFunction: polite }, false],
  ['is rejected by a guardrail', { outputGuardrails: [guardrail('rejectContent')] }, false],
])('OpenAI Agents: a login that %s', async ([, more, expected]) => {
  expect(await unlocks(agentsTools(more), runAgent)).toBe(expected)
  const byHand = ([logIn]) => logIn.invoke({}, '{}')
  expect(await unlocks(agentsTools(more), byHand)).toBe(expected)
})

test('OpenAI Agents: in a test too a guardrail decides, and it runs once, with its agent', async () => {
  const screen = guardrail('rejectContent')
  const tools = agentsTools({ outputGuardrails: [screen] })
  const { calls, value } = await play(importTools(tools), () => runAgent(wrapTools(tools)))
  expect(calls).toMatchObject([{ tool: 'log_in', unclear: true }])
  expect(JSON.stringify(value.history)).toContain('Please try later.')
  expect(screen.run.mock.calls).toMatchObject([[{ agent: { name: 'desk' } }]])
})

const CASES = [
  ['works', async () => 'Welcome.', true],
  ['throws', throwing, false],
  ['answers after its timeout', () => wait(600, 'Welcome.'), false],
]

test.for(CASES)('the AI SDK: a login that %s', async ([, execute, expected]) => {
  const tools = {
    log_in: aiTool({ inputSchema: parameters, execute }),
    refund: aiTool({ inputSchema: parameters, execute: async () => 'Refunded.' }),
  }
  const logIn = (wrapped) =>
    generateText({ model: callingModel('log_in', {}), prompt: 'Go.', tools: wrapped, timeout: 500 })
  expect(await unlocks(tools, logIn)).toBe(expected)
})

test.for(CASES)('LangChain: a login that %s', async ([, execute, expected]) => {
  const tools = [
    langChainTool(execute, { name: 'log_in', schema: parameters }),
    langChainTool(async () => 'Refunded.', { name: 'refund', schema: parameters }),
  ]
  expect(await unlocks(tools, ([logIn]) => logIn.invoke({}, { timeout: 500 }))).toBe(expected)
})
