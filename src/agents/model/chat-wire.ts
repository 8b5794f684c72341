import { z } from 'zod'
import { isRecord, tryParseJson } from '../../core/index.js'
import { callIdFor } from '../to-messages.js'
import type { Wire } from './wire.js'

const callSchema = z.looseObject({
  id: z.string().nullish(),
  function: z.looseObject({ name: z.string().nullish(), arguments: z.unknown().optional() }),
})

const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(callSchema).nullish(),
})

const replySchema = z.object({
  choices: z.tuple([z.object({ message: messageSchema })], z.unknown()),
})

/** Some servers send empty or repeated ids, and then refuse them. A new one must not be random. */
function uniqueId(given: string | null | undefined, used: Set<string>): string {
  let id = given
  for (let number = used.size + 1; !id || used.has(id); number++) id = callIdFor(number)
  used.add(id)
  return id
}

/** Local servers parse the calls in the history, and refuse the whole request over a broken one. */
function withSoundArguments<Call extends { function: { arguments: string } }>(call: Call): Call {
  return isRecord(tryParseJson(call.function.arguments))
    ? call
    : { ...call, function: { ...call.function, arguments: '{}' } }
}

const isEmptyTurn = (item: unknown): boolean =>
  isRecord(item) && item.role === 'assistant' && !item.tool_calls && !item.content

/** OpenAI's newer models know only `max_completion_tokens`, and many other servers only `max_tokens`. */
export function chatWire(limitField: 'max_tokens' | 'max_completion_tokens'): Wire {
  return {
    format: 'chat',
    headersVariable: 'OPENAI_CUSTOM_HEADERS',
    body: ({ model, system, items, tools }, options) => ({
      model,
      messages: system ? [{ role: 'system', content: system }, ...items] : items,
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
      [limitField]: options.maxTokens,
    }),
    read(reply, usedIds) {
      const { tool_calls: given, ...message } = replySchema.parse(reply).choices[0].message
      const calls = (given ?? []).map((call) => {
        const args = call.function.arguments ?? '{}'
        const asked = {
          ...call.function,
          arguments: typeof args === 'string' ? args : JSON.stringify(args),
        }
        return { ...call, id: uniqueId(call.id, usedIds), type: 'function', function: asked }
      })
      const { content, refusal } = message
      const text =
        (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content) ||
        (refusal ?? '')
      const rest =
        calls.length > 0
          ? { tool_calls: calls.map(withSoundArguments) }
          : { content: content ?? text }
      return {
        items: [{ ...message, role: 'assistant', ...rest }],
        calls: calls.map(({ id, function: { name, arguments: args } }) => ({
          id,
          name: name ?? '',
          args,
        })),
        text,
      }
    },
    // Mistral refuses an empty turn, and without the turn it refuses a user's message after a result.
    mend: (items) =>
      items.some(isEmptyTurn)
        ? items.map((item) =>
            isEmptyTurn(item) ? { role: 'assistant', content: '(no reply)' } : item,
          )
        : undefined,
    results: (results) =>
      results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text })),
  }
}
