import { resolve } from 'node:path'
import { KEY } from '../support/models.js'
import { providerServer } from '../support/provider-server.js'
import { FORMATS, type Turn } from '../support/wire-formats.js'

export const TSC = resolve('node_modules/typescript/bin/tsc')
export const tsconfig = (types: string[]) =>
  JSON.stringify({
    compilerOptions: { strict: true, noEmit: true, module: 'nodenext', skipLibCheck: true, types },
  })

/** Points every SDK at the loopback model, with no tracing. */
export const offline = (url: string) => ({
  OPENAI_BASE_URL: `${url}/v1`,
  OPENAI_AGENTS_DISABLE_TRACING: '1',
  MASTRA_TELEMETRY_DISABLED: 'true',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
})
export const live = (url: string) => ({ ...offline(url), OPENAI_API_KEY: KEY })

/** The loopback model, which like OpenAI's leaves `tool_calls` out of a reply that has none. */
export const openAiServer = (script: NonNullable<Parameters<typeof providerServer>[0]>) =>
  providerServer(async (request, index) => {
    const turn = await script(request, index)
    if (request.format !== 'chat' || 'raw' in turn || turn.calls) return turn
    const body: any = FORMATS.chat.reply(turn, request.body.model, index)
    delete body.choices[0].message.tool_calls
    return { raw: { body } }
  })

/** What a scripted model needs of a request, in either of OpenAI's formats. */
export function conversationIn(body: any) {
  const items: any[] = body.input ?? body.messages
  const asked = items.findLastIndex(({ role }) => role === 'user')
  const resultsFrom = (start: number) =>
    items
      .slice(start)
      .filter(({ role, type }) => role === 'tool' || type === 'function_call_output')
      .map(({ content, output }) => content ?? output)
      .map((result) => (typeof result === 'string' ? result : JSON.stringify(result)))
  return {
    request: JSON.stringify(items[asked].content),
    /** Every tool result that the model can still see. */
    results: resultsFrom(0),
    /** How many of them came after the user's last message. */
    step: resultsFrom(asked).length,
  }
}

export type Call = [name: string, args: object]

/** The call for this step, or else the last word. */
export const nextOf = (calls: Call[], step: number): Turn =>
  calls[step] ? { calls: [{ name: calls[step][0], args: calls[step][1] }] } : { text: 'Done.' }
