import { z } from 'zod'
import type { Usage } from '../record/usage.js'
import { isRecord } from '../util/validate.js'
import type { Body } from './classify/bodies.js'
import { listedPrice, type Tokens } from './price-list.js'
import type { OutgoingRequest } from './request.js'
import type { Price } from './settings.js'

// With a default too, since most are absent, and zod is slow to make an error and catch it.
const count = z.number().min(0).default(0).catch(0)
const NONE_CACHED = { cached_tokens: 0 }
const cached = z.object({ cached_tokens: count }).default(NONE_CACHED).catch(NONE_CACHED)

/** The formats' fields together; a reply has those of one. */
const tokensSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  prompt_tokens: count,
  completion_tokens: count,
  inputTokens: count,
  outputTokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  input_tokens_details: cached,
  prompt_tokens_details: cached,
})

function tokensIn(bodies: readonly Body[]): Tokens | undefined {
  const parts = bodies
    .map((body) => body.usage ?? (isRecord(body.message) && body.message.usage))
    .filter(isRecord)
  if (parts.length === 0) return undefined
  // In a stream, later events hold the running totals.
  const merged = Object.fromEntries(
    parts.flatMap(Object.entries).filter(([, value]) => value !== null),
  )
  const tokens = tokensSchema.parse(merged)
  const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = tokens
  const counted = {
    // Anthropic leaves cached tokens out of input_tokens; OpenAI counts them in.
    input_tokens:
      tokens.prompt_tokens || tokens.inputTokens || tokens.input_tokens + read + written,
    output_tokens: tokens.completion_tokens || tokens.outputTokens || tokens.output_tokens,
    cache_read_tokens:
      read ||
      tokens.input_tokens_details.cached_tokens + tokens.prompt_tokens_details.cached_tokens,
    cache_write_tokens: written,
  }
  // No request is free of tokens: these are placeholders, or under names that we do not know.
  return counted.input_tokens + counted.output_tokens > 0 ? counted : undefined
}

/** The tokens that a reply reports, and their price where it is known. */
export async function usageOf(
  request: OutgoingRequest,
  bodies: readonly Body[],
  prices: Record<string, Price>,
): Promise<Usage | undefined> {
  const tokens = tokensIn(bodies)
  if (!tokens) return undefined
  // An Azure deployment can have any name, so the reply's word for the model comes first.
  const models = [bodies.find((body) => body.model)?.model, request.model].filter(
    (model) => typeof model === 'string',
  )
  const price = models
    .toReversed()
    .map((model) => Object.hasOwn(prices, model) && prices[model])
    .find(Boolean)
  const usd = price
    ? (tokens.input_tokens * price.input + tokens.output_tokens * price.output) / 1e6
    : await listedPrice(tokens, models, request.url)
  const counted = { inputTokens: tokens.input_tokens, outputTokens: tokens.output_tokens }
  return usd === undefined ? counted : { ...counted, usd }
}

const CHARACTERS_PER_TOKEN = 4

/** For the budget, when a reply reports no usage. An event of a stream carries about one token. */
export function estimateUsage(
  request: OutgoingRequest,
  bodies: readonly Body[],
  prices: Record<string, Price>,
): Promise<Usage | undefined> {
  const usage = {
    input_tokens: Math.ceil(request.text.length / CHARACTERS_PER_TOKEN),
    output_tokens:
      bodies.length > 1
        ? bodies.length
        : Math.ceil(JSON.stringify(bodies).length / CHARACTERS_PER_TOKEN),
  }
  return usageOf(request, [{ model: bodies[0]?.model, usage }], prices)
}
