import { z } from 'zod'
import type { Wire } from './wire.js'

const replySchema = z.object({
  output: z.array(
    z.looseObject({
      type: z.string(),
      call_id: z.string().nullish(),
      name: z.string().nullish(),
      arguments: z.unknown().optional(),
      content: z
        .array(z.looseObject({ text: z.string().optional(), refusal: z.string().optional() }))
        .nullish(),
    }),
  ),
})

export const responsesWire: Wire = {
  format: 'responses',
  headersVariable: 'OPENAI_CUSTOM_HEADERS',
  body: ({ model, system, items, tools }, options) => ({
    model,
    instructions: system || undefined,
    input: items,
    // Strict mode would refuse a tool with optional arguments, and hide a model's invalid calls.
    tools: tools.map(({ name, description, parameters }) => ({
      type: 'function',
      name,
      description,
      parameters,
      strict: false,
    })),
    max_output_tokens: options.maxTokens,
  }),
  read(reply) {
    const { output } = replySchema.parse(reply)
    return {
      items: output,
      calls: output
        .filter((item) => item.type === 'function_call')
        .map((item) => ({ id: item.call_id ?? '', name: item.name ?? '', args: item.arguments })),
      text: output
        .filter((item) => item.type === 'message')
        .flatMap((item) => item.content ?? [])
        .map((part) => part.text ?? part.refusal ?? '')
        .join(''),
    }
  },
  results: (results) =>
    results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text })),
}
