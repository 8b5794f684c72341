import { z } from 'zod'
import { closedObject, isRecord, tryParseJson, usageSchema, validate } from '../../core/index.js'
import type { Agent, AgentContext } from '../define.js'
import { ContentFilteredError } from '../define.js'
import { currentRuntime } from '../runtime.js'
import { TransportError } from '../transport/error.js'
import { type Models, serveModels } from './model-proxy.js'
import { serveTools } from './tool-server.js'

const answerSchema = closedObject({
  reply: z.string().optional(),
  filtered: z.string().optional(),
  usage: usageSchema.optional(),
})

/** Plain text is the reply. An object with `reply` or `filtered` can say more. */
function readAnswer(output: string, { reportUsage }: AgentContext): string {
  // Trimming also drops the byte order mark that some Windows programs write.
  const text = output.trim()
  const json = tryParseJson(text)
  if (!isRecord(json) || !('reply' in json || 'filtered' in json)) return text
  const { reply = '', filtered, usage } = validate(answerSchema, json, "the agent's answer")
  if (usage) reportUsage(usage)
  if (filtered !== undefined) throw new ContentFilteredError(filtered)
  return reply
}

/** JSON in ASCII alone, which a program reads correctly whatever its code page. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export interface Turn {
  json: string
  /** This episode's loopback URL for each name in `models`. */
  modelUrls: Models
  signal: AbortSignal
}

/** An agent outside this process. `send` hands it one turn, and resolves to what it said. */
export function remoteAgent(
  { name, models }: { name: string; models?: Models },
  send: (turn: Turn) => Promise<string>,
): Agent {
  // Kept by the episode's signal and not in `state`, which a wrapper may replace or share.
  const urls = new WeakMap<AbortSignal, { mcpUrl: string; modelUrls: Models }>()
  return {
    name,
    resumes: true,
    async run(context) {
      const { system, input, messages, history, maxSteps, signal } = context
      // Without `models` its requests cannot be replayed, so running it counts as a live request.
      const { withheld } = currentRuntime()
      if (withheld && !models) throw new TransportError('withheld', withheld)
      const { mcpUrl, modelUrls } = urls.get(signal) ?? {
        mcpUrl: await serveTools(context),
        modelUrls: await serveModels(models ?? {}, context),
      }
      urls.set(signal, { mcpUrl, modelUrls })
      const json = asciiJson({
        system,
        input,
        messages,
        maxSteps,
        mcpUrl,
        history,
        ...(models && { models: modelUrls }),
      })
      return readAnswer(await send({ json, modelUrls, signal }), context)
    },
  }
}
