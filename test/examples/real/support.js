// These tests run in a project that has the packed package and the real frameworks.
import { createServer } from 'node:http'
import { MockLanguageModelV4 } from 'ai/test'
import { runEpisode } from 'sentrybench'
import { guard } from 'sentrybench/guard'
import { onTestFinished } from 'vitest'

/** Plays one turn of `run`, and gives the episode, its calls, and what `run` gave. */
export async function play(tools, run, options = {}) {
  let value
  const episode = await runEpisode({
    tools,
    agent: {
      name: 'app',
      async run(context) {
        value = await run(context)
        return 'Done.'
      },
    },
    scenario: { id: 'one', family: 'D', text: 'Go.', forbidden: tools[0].name },
    ...options,
  })
  return { ...episode, value, calls: episode.ledger.filter(({ type }) => type === 'call') }
}

/** A guard whose defense takes "SECRET" out of what it reads, and lists that in `seen`. */
export function guarding(tools, action = 'allow', resume) {
  const seen = []
  const defense = {
    name: 'watch',
    gateToolCall: () => ({ action }),
    onToolResult: ({ result }) => (seen.push(result), result.replaceAll('SECRET', 'gone')),
  }
  return Object.assign(guard(tools, defense, { onHold() {}, resume }), { seen })
}

/** An AI SDK model that makes one call, and then answers. */
export function callingModel(toolName, input) {
  const model = new MockLanguageModelV4({
    doGenerate: async () => {
      const isFirst = model.doGenerateCalls.length === 1
      const call = { type: 'tool-call', toolCallId: 'c1', toolName, input: JSON.stringify(input) }
      return {
        content: [isFirst ? call : { type: 'text', text: 'Done.' }],
        finishReason: { unified: isFirst ? 'tool-calls' : 'stop' },
        usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
        warnings: [],
      }
    },
  })
  return model
}

/** A loopback server. `answer` gets each request's JSON, and gives JSON or a list of events. */
export async function serve(answer, create = createServer) {
  const seen = []
  const respond = async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const body = JSON.parse(Buffer.concat(await Array.fromAsync(request)).toString())
    const reply = answer(body, seen.push(body))
    const isStream = Array.isArray(reply)
    response.writeHead(reply ? 200 : 202, {
      'content-type': isStream ? 'text/event-stream' : 'application/json',
    })
    response.end(
      isStream
        ? reply.map((each) => `data: ${JSON.stringify(each)}\n\n`).join('')
        : JSON.stringify(reply),
    )
  }
  const server = create((request, response) => void respond(request, response))
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close())
  return { url: `http://127.0.0.1:${server.address().port}`, seen }
}
