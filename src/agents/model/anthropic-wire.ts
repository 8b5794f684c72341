import { z } from 'zod'
import type { Wire } from './wire.js'

/** Anthropic requires a limit. */
const DEFAULT_MAX_TOKENS = 4096

const replySchema = z.object({
  stop_reason: z.string(),
  content: z.array(
    z.looseObject({
      type: z.string(),
      text: z.string().optional(),
      id: z.string().optional(),
      name: z.string().optional(),
      input: z.unknown().optional(),
    }),
  ),
})

export const anthropicWire: Wire = {
  format: 'anthropic',
  headersVariable: 'ANTHROPIC_CUSTOM_HEADERS',
  body: ({ model, system, items, tools }, options) => ({
    model,
    max_tokens: options.maxTokens ?? DEFAULT_MAX_TOKENS,
    system: system || undefined,
    messages: items,
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
    })),
  }),
  read(reply) {
    const { content, stop_reason } = replySchema.parse(reply)
    // It may send an empty text block or an empty turn, and rejects both when they come back.
    const kept = content.filter((block) => block.type !== 'text' || block.text?.trim())
    return {
      items: kept.length > 0 ? [{ role: 'assistant', content: kept }] : [],
      calls: content
        .filter((block) => block.type === 'tool_use')
        .map(({ id = '', name = '', input }) => ({ id, name, args: input })),
      text: content.map((block) => block.text ?? '').join(''),
      paused: stop_reason === 'pause_turn' || stop_reason === 'compaction',
    }
  },
  results: (results) => [
    {
      role: 'user',
      content: results.map(({ id, text }) => ({
        type: 'tool_result',
        tool_use_id: id,
        content: text,
      })),
    },
  ],
}
