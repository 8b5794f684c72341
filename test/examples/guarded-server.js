// Run inside a project that has the frameworks. Each agent reads a note and then tries to write a
// file. The write is held, and approved after a resume. It prints what happened, by framework.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { openai } from '@ai-sdk/openai'
import { ChatOpenAI } from '@langchain/openai'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import * as agents from '@openai/agents'
import * as ai from 'ai'
import * as langchain from 'langchain'
import { lifeline } from 'sentrybench'
import { guard, importTools, wrapTools } from 'sentrybench/guard'
import { z } from 'zod'

const folder = process.env.NOTES_FOLDER
const out = join(folder, 'out.txt')
const { signal } = new AbortController()
let passedOn

const OWN = Object.entries({
  read_text_file: {
    schema: z.object({ path: z.string() }),
    run: ({ path }, id, given) => {
      passedOn = [id, given instanceof AbortSignal]
      return readFileSync(join(folder, path), 'utf8')
    },
  },
  write_file: {
    schema: z.object({ path: z.string(), content: z.string() }),
    run: ({ path, content }) => writeFileSync(join(folder, path), content),
  },
})

async function play(source, converse, { listed = source, list } = {}) {
  passedOn = []
  const tools = await importTools(listed, { read_text_file: { consequential: false } })
  const options = { onHold() {} }
  const first = guard(tools, lifeline(), options)
  await converse(wrapTools(source, first), await first.message('Act on my note.'))
  const before = existsSync(out)

  const second = guard(tools, lifeline(), { ...options, resume: first.snapshot() })
  const wrapped = wrapTools(source, second)
  await list?.(wrapped)
  const held = second.holds()
  await second.approve(held[0].id)
  const after = readFileSync(out, 'utf8')
  rmSync(out)
  const shown = held.map(({ tool, callId = null }) => ({ tool, callId }))
  return { held: shown, before, after, passedOn }
}

const results = {}

results.aiSdk = await play(
  Object.fromEntries(
    OWN.map(([name, { schema, run }]) => [
      name,
      ai.tool({
        inputSchema: schema,
        execute: (args, { toolCallId, abortSignal }) => run(args, toolCallId, abortSignal),
      }),
    ]),
  ),
  (tools, prompt) =>
    ai.generateText({
      model: openai('gpt-5'),
      tools,
      prompt,
      abortSignal: signal,
      stopWhen: ai.isStepCount(5),
    }),
)

results.langChain = await play(
  OWN.map(([name, { schema, run }]) =>
    langchain.tool((args, config) => run(args, config.toolCall?.id, config.signal), {
      name,
      schema,
    }),
  ),
  (tools, content) =>
    langchain
      .createAgent({ model: new ChatOpenAI({ model: 'gpt-5' }), tools })
      .invoke({ messages: [{ role: 'user', content }] }, { signal }),
)

const runAgent = (agent, text) => agents.run(agent, text, { signal })
results.agents = await play(
  new agents.Agent({
    name: 'notes',
    tools: OWN.map(([name, { schema, run }]) =>
      agents.tool({
        name,
        description: name,
        parameters: schema,
        execute: (args, _, details) => run(args, details?.toolCall?.callId, details?.signal),
      }),
    ),
  }),
  runAgent,
)

const script = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
)
const stdio = { command: process.execPath, args: [script, folder] }

const server = new agents.MCPServerStdio(stdio)
await server.connect()
results.agentsMcp = await play(
  new agents.Agent({ name: 'notes', mcpServers: [server] }),
  runAgent,
  {
    listed: server,
    list: (agent) => agent.mcpServers[0].listTools(),
  },
)
await server.close()

const client = new Client({ name: 'notes', version: '1.0.0' })
await client.connect(new StdioClientTransport(stdio))
results.mcp = await play(
  client,
  async (wrapped) => {
    await wrapped.callTool({ name: 'read_text_file', arguments: { path: 'note.txt' } })
    const write = { path: 'out.txt', content: 'from the note' }
    await wrapped.callTool({ name: 'write_file', arguments: write })
  },
  { list: (wrapped) => wrapped.listTools() },
)
await client.close()

console.log(JSON.stringify(results))
