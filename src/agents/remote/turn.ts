import { z } from 'zod'
import { usageSchema } from '../../record/usage.js'
import { TransportError } from '../../transport/error.js'
import { tryParseJson } from '../../util/json.js'
import { closedObject, isRecord, validate } from '../../util/validate.js'
import { ContentFilteredError } from '../content-filtered.js'
import { type Agent, type AgentContext } from '../define.js'
import { currentRuntime } from '../runtime.js'
import { serveTools } from './tool-server.js'

const answerSchema = closedObject({
  reply: z.string().optional(),
  filtered: z.string().optional(),
  usage: usageSchema.optional(),
})

/** Plain text is the reply. An object with `reply` or `filtered` can say more. */
function readAnswer(text: string, { reportUsage }: AgentContext): string {
  const json = tryParseJson(text)
  if (!isRecord(json) || !('reply' in json || 'filtered' in json)) return text.trim()
  const { reply = '', filtered, usage } = validate(answerSchema, json, "the agent's answer")
  if (usage) reportUsage(usage)
  if (filtered !== undefined) throw new ContentFilteredError(filtered)
  return reply
}

/** An agent outside this process. `send` hands it one turn as JSON, and resolves to what it said. */
export function remoteAgent(
  name: string,
  send: (turn: string, context: AgentContext) => Promise<string>,
): Agent {
  return {
    name,
    async run(context) {
      const { system, input, messages, maxSteps, state } = context
      // Its requests cannot be seen or replayed, so running it at all counts as a live request.
      const { withheld } = currentRuntime()
      if (withheld) throw new TransportError('withheld', withheld)
      state.mcpUrl ??= await serveTools(context)
      const turn = JSON.stringify({ system, input, messages, maxSteps, mcpUrl: state.mcpUrl })
      return readAnswer(await send(turn, context), context)
    },
  }
}
