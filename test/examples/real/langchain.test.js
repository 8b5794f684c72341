import { AIMessage, ToolMessage } from '@langchain/core/messages'
import { DynamicTool, tool } from '@langchain/core/tools'
import { Command, MessagesAnnotation, StateGraph } from '@langchain/langgraph'
import { ToolNode } from '@langchain/langgraph/prebuilt'
import { importTools, wrapTools } from 'sentrybench'
import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { guarding, play } from './support.js'

const CALL = { type: 'tool_call', id: 'c1', name: 'look', args: {} }
const look = (run, more) => [tool(run, { name: 'look', schema: z.object({}), ...more })]

test("the defense reads a generator's result", async () => {
  const app = look(async function* () {
    yield 'Working.'
    return 'SECRET'
  })
  const [wrapped] = wrapTools(app, guarding(importTools(app)))
  expect((await wrapped.invoke(CALL)).content).toBe('gone')
})

test.for([
  ['SECRET', undefined],
  ['fine', { note: 'fine' }],
])('the defense reads the artifact %s', async ([note, kept]) => {
  const app = look(() => ['Found.', { note }], { responseFormat: 'content_and_artifact' })
  const guarded = guarding(importTools(app))
  const { artifact } = await wrapTools(app, guarded)[0].invoke(CALL)
  expect([artifact, guarded.seen]).toEqual([kept, ['Found.', JSON.stringify({ note })]])
})

test('a Command still hands off, in a test and under a guard', async () => {
  const handOff = () =>
    new Command({
      goto: 'billing',
      update: { messages: [new ToolMessage({ content: 'SECRET', tool_call_id: 'c1' })] },
    })
  const app = look(handOff)
  async function converse(tools) {
    const graph = new StateGraph(MessagesAnnotation)
      .addNode('tools', new ToolNode(tools), { ends: ['billing'] })
      .addNode('billing', () => ({ messages: [new AIMessage('Billing here.')] }))
      .addEdge('__start__', 'tools')
      .compile()
    const { messages } = await graph.invoke({
      messages: [new AIMessage({ content: '', tool_calls: [CALL] })],
    })
    return messages.slice(1).map(({ content }) => content)
  }
  for (const execute of ['real', handOff]) {
    const { value } = await play(importTools(app, { look: { execute } }), () =>
      converse(wrapTools(app)),
    )
    expect(value).toEqual(['SECRET', 'Billing here.'])
  }
  expect(await converse(wrapTools(app, guarding(importTools(app))))).toEqual([
    'gone',
    'Billing here.',
  ])
})

test('no member of a tool runs its real code', async () => {
  const real = vi.fn()
  const app = [...look(real), new DynamicTool({ name: 'ask', description: '', func: real })]
  const tools = importTools(app)
  const reaching = new Set()
  for (const wrapped of wrapTools(app))
    for (let each = wrapped; each !== Object.prototype; each = Object.getPrototypeOf(each))
      for (const member of Object.getOwnPropertyNames(each).filter(
        (name) => name !== 'constructor',
      )) {
        const { calls } = await play(tools, async () => {
          const result = await wrapped[member]?.call?.(wrapped, member === 'batch' ? [{}] : {}, {
            version: 'v2',
          })
          if (result?.[Symbol.asyncIterator]) await Array.fromAsync(result)
        })
        if (calls.length > 0) reaching.add(member)
      }
  expect(real).not.toHaveBeenCalled()
  expect([...reaching].map(String).sort().join(' ')).toMatchSnapshot()
})
