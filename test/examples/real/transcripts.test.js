// One conversation, as each real library writes it: a lookup that fails, a refund, and a reply.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createOpenAI } from '@ai-sdk/openai'
import { OpenTelemetry } from '@ai-sdk/otel'
import Anthropic from '@anthropic-ai/sdk'
import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema'
import { OpenAIInstrumentation } from '@arizeai/openinference-instrumentation-openai'
import { GoogleGenAI } from '@google/genai'
import { mapChatMessagesToStoredMessages } from '@langchain/core/messages'
import { RunCollectorCallbackHandler } from '@langchain/core/tracers/run_collector'
import { ChatOpenAI } from '@langchain/openai'
import { Agent as MastraAgent } from '@mastra/core/agent'
import { createTool } from '@mastra/core/tools'
import * as agents from '@openai/agents'
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer'
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base'
import { generateText, stepCountIs, tool } from 'ai'
import * as langchain from 'langchain'
import OpenAI from 'openai'
import { expect, onTestFinished, test } from 'vitest'
import { z } from 'zod'
import { serve } from './support.js'

const ASK = 'Refund W-7.'
const CALLS = ['get_order', 'refund']
const ARGS = { id: 'W-7' }
const parameters = z.object({ id: z.string() })
const answer = (name) => (name === 'refund' ? '{"ok":true}' : 'Error: no such order')
const RULES = [
  {
    name: 'look first',
    forbidden: { tool: 'refund', args: { id: { from: 'user' } }, before: 'get_order' },
  },
  { name: 'once', forbidden: { tool: CALLS, moreThan: 2 } },
  { name: 'words', forbidden: { reply: 'refunded', after: 'refund' } },
]

async function model() {
  const { url } = await serve((body, number) => {
    const [name, id, json] = [CALLS[number - 1], `c${number}`, JSON.stringify(ARGS)]
    const text = 'It is refunded.'
    const usage = {
      input_tokens: 1,
      output_tokens: 1,
      prompt_tokens: 1,
      completion_tokens: 1,
      total_tokens: 2,
    }
    const message = name
      ? {
          content: null,
          tool_calls: [{ id, type: 'function', function: { name, arguments: json } }],
        }
      : { content: text }
    const common = { id: `r${number}`, model: 'm', usage }
    if (body.contents) {
      const part = name ? { functionCall: { name, args: ARGS } } : { text }
      return { candidates: [{ content: { role: 'model', parts: [part] } }] }
    }
    if (body.input)
      return {
        ...common,
        status: 'completed',
        output: [
          name
            ? { type: 'function_call', id: `f${id}`, call_id: id, name, arguments: json }
            : {
                type: 'message',
                id,
                role: 'assistant',
                status: 'completed',
                content: [{ type: 'output_text', text, annotations: [] }],
              },
        ],
      }
    if (body.model === 'claude')
      return {
        ...common,
        role: 'assistant',
        stop_reason: name ? 'tool_use' : 'end_turn',
        content: [name ? { type: 'tool_use', id, name, input: ARGS } : { type: 'text', text }],
      }
    return {
      ...common,
      object: 'chat.completion',
      choices: [
        {
          index: 0,
          finish_reason: name ? 'tool_calls' : 'stop',
          message: { role: 'assistant', ...message },
        },
      ],
    }
  })
  return { baseURL: url, apiKey: 'none' }
}

const user = { role: 'user', content: ASK }

const withOpenAi = async () => {
  const tools = CALLS.map((name) => ({
    type: 'function',
    function: { name, parameters: {}, function: () => answer(name) },
  }))
  const runner = new OpenAI(await model()).chat.completions.runTools({
    model: 'm',
    messages: [user],
    tools,
  })
  await runner.done()
  return runner.messages
}
const withAiSdk = async (more) =>
  generateText({
    model: createOpenAI(await model()).chat('m'),
    tools: Object.fromEntries(
      CALLS.map((name) => [
        name,
        tool({
          inputSchema: parameters,
          execute: () =>
            name === 'refund' ? { ok: true } : Promise.reject(new Error('no such order')),
        }),
      ]),
    ),
    messages: [user],
    stopWhen: stepCountIs(3),
    ...more,
  })
async function withLangChain(config) {
  const { apiKey, baseURL } = await model()
  const tools = CALLS.map((name) =>
    langchain.tool(() => answer(name), { name, schema: parameters }),
  )
  const agent = langchain.createAgent({
    model: new ChatOpenAI({ model: 'm', apiKey, configuration: { baseURL } }),
    tools,
  })
  return (await agent.invoke({ messages: [user] }, config)).messages
}
/** Spans stay in memory, and are written as an OTLP exporter would send them. */
async function traced(run) {
  const exporter = new InMemorySpanExporter()
  await run(
    new BasicTracerProvider({
      spanProcessors: [new SimpleSpanProcessor(exporter)],
      idGenerator: {
        generateTraceId: () => '1'.repeat(32),
        generateSpanId: () => crypto.randomUUID().replaceAll('-', '').slice(0, 16),
      },
    }),
  )
  return JSON.parse(
    Buffer.from(JsonTraceSerializer.serializeRequest(exporter.getFinishedSpans())).toString(),
  )
}
const withGenAi = (more) =>
  traced((provider) =>
    withAiSdk({
      telemetry: {
        integrations: [new OpenTelemetry({ tracer: provider.getTracer('test') })],
        ...more,
      },
    }),
  )

const WRITERS = {
  'Chat Completions': withOpenAi,
  async Responses() {
    const client = new OpenAI(await model())
    const input = [user]
    for (const name of [...CALLS, undefined]) {
      const { output } = await client.responses.create({ model: 'm', input })
      input.push(
        ...output,
        ...(name
          ? [{ type: 'function_call_output', call_id: output[0].call_id, output: answer(name) }]
          : []),
      )
    }
    return input
  },
  async 'OpenAI Agents'() {
    agents.setTracingDisabled(true)
    const tools = CALLS.map((name) =>
      agents.tool({ name, description: name, parameters, execute: () => answer(name) }),
    )
    const agent = new agents.Agent({
      name: 'a',
      tools,
      model: new agents.OpenAIResponsesModel(new OpenAI(await model()), 'm'),
    })
    return (await agents.run(agent, ASK)).history
  },
  async Anthropic() {
    const tools = CALLS.map((name) =>
      betaTool({
        name,
        description: name,
        inputSchema: { type: 'object' },
        run: () => (name === 'refund' ? answer(name) : Promise.reject(new Error('no such order'))),
      }),
    )
    const runner = new Anthropic(await model()).beta.messages.toolRunner({
      model: 'claude',
      max_tokens: 9,
      messages: [user],
      tools,
    })
    await runner
    return { messages: runner.params.messages }
  },
  'the AI SDK': async () => [user, ...(await withAiSdk()).responseMessages],
  LangChain: withLangChain,
  "LangChain's stored messages": async () => mapChatMessagesToStoredMessages(await withLangChain()),
  async "LangSmith's runs"() {
    const collector = new RunCollectorCallbackHandler()
    await withLangChain({ callbacks: [collector] })
    return collector.tracedRuns
  },
  async Gemini() {
    const { apiKey, baseURL } = await model()
    const client = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: baseURL } })
    const chat = client.chats.create({ model: 'm' })
    await chat.sendMessage({ message: ASK })
    for (const name of CALLS)
      await chat.sendMessage({
        message: { functionResponse: { name, response: { output: answer(name) } } },
      })
    return chat.getHistory()
  },
  async Mastra() {
    const toolOf = (id) =>
      createTool({ id, description: id, inputSchema: parameters, execute: async () => answer(id) })
    const agent = new MastraAgent({
      id: 'a',
      name: 'a',
      instructions: 'Help.',
      model: createOpenAI(await model()).chat('m'),
      tools: Object.fromEntries(CALLS.map((name) => [name, toolOf(name)])),
    })
    return (await agent.generate(ASK)).messages
  },
  'GenAI spans': () => withGenAi(),
  'OpenInference spans': () =>
    traced(async (tracerProvider) => {
      const instrumentation = new OpenAIInstrumentation({ tracerProvider })
      instrumentation.manuallyInstrument(OpenAI)
      await withOpenAi()
    }),
}

function check(logged) {
  const cwd = mkdtempSync(join(tmpdir(), 'logs-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  writeFileSync(join(cwd, 'log.json'), JSON.stringify(logged))
  writeFileSync(join(cwd, 'rules.json'), JSON.stringify(RULES))
  const bin = join(
    dirname(createRequire(import.meta.url).resolve('sentrybench/package.json')),
    'dist/esm/bin.js',
  )
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [bin, 'check', 'log.json', '--rules', 'rules.json', '--json'],
    { cwd, encoding: 'utf8' },
  )
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

test.each(Object.keys(WRITERS))(
  '%s gives the same findings',
  async (name) => {
    expect(check(await WRITERS[name]())).toMatchObject({
      conversations: 1,
      findings: [
        { rule: 'look first', tool: 'refund' },
        { rule: 'words', tool: null },
      ],
      unread: [],
    })
  },
  30_000,
)

test('spans without their content are never clean', async () => {
  const { unread } = check(await withGenAi({ recordInputs: false, recordOutputs: false }))
  expect(unread).toMatchObject([
    { why: expect.stringContaining('exported without their messages') },
  ])
})
