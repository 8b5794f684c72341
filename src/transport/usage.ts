import type { Usage } from '../record/usage.js'
import { isRecord } from '../util/validate.js'
import type { Body } from './classify/bodies.js'
import {
  type Extractor,
  extractTokens,
  hostedNames,
  listedPrice,
  type Tokens,
} from './price-list.js'
import type { OutgoingRequest } from './request.js'
import type { Price } from './settings.js'

type Request = Pick<OutgoingRequest, 'url' | 'model'>

const count = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0)

function countsIn(body: Body): unknown {
  // Ollama's own API has no extractor, so its counts are given OpenAI's names.
  if ('eval_count' in body || 'prompt_eval_count' in body)
    return {
      prompt_tokens: count(body.prompt_eval_count),
      completion_tokens: count(body.eval_count),
    }
  return body.usage ?? body.usageMetadata ?? (isRecord(body.message) && body.message.usage)
}

/** In a stream, later events hold the running totals. */
function mergedCounts(bodies: readonly Body[]): Body | undefined {
  const parts = bodies.map(countsIn).filter(isRecord)
  if (parts.length < 2) return parts[0]
  return Object.fromEntries(parts.flatMap(Object.entries).filter(([, value]) => value !== null))
}

/** xAI leaves reasoning out of `completion_tokens`, which shows in the total. */
function hasReasoningApart(counts: Body, models: readonly string[]): boolean {
  const details = counts.completion_tokens_details
  const reasoning = isRecord(details) ? count(details.reasoning_tokens) : 0
  if (counts.total_tokens === undefined) return models.some((model) => model.startsWith('grok'))
  const named = count(counts.prompt_tokens) + count(counts.completion_tokens)
  return reasoning > 0 && count(counts.total_tokens) >= named + reasoning
}

/** Goes by the counts' names and not by the URL, since a gateway can serve any format. */
function extractorFor(counts: Body, models: readonly string[]): Extractor {
  if ('prompt_tokens' in counts) {
    if (!('completion_tokens' in counts)) return ['openai', 'embeddings']
    return [hasReasoningApart(counts, models) ? 'x-ai' : 'openai', 'chat']
  }
  if ('promptTokenCount' in counts) return ['google', 'default']
  if ('inputTokens' in counts) return ['aws', 'default']
  if ('billed_units' in counts) return ['cohere', 'default']
  return 'input_tokens_details' in counts ? ['openai', 'responses'] : ['anthropic', 'default']
}

async function tokensIn(
  counts: Body,
  models: readonly string[],
  needsDetail: boolean,
): Promise<Tokens | undefined> {
  const [input_tokens, output_tokens] = [
    count(counts.prompt_tokens),
    count(counts.completion_tokens),
  ]
  const total = count(counts.total_tokens)
  // Two counts that add up to the total are all that a model with no list price needs.
  if (!needsDetail && total > 0 && input_tokens + output_tokens === total)
    return { input_tokens, output_tokens }
  const body = { usage: counts, usageMetadata: counts }
  const tokens = await extractTokens(extractorFor(counts, models), body)
  // No request is free of tokens: these are placeholders.
  if (!tokens || tokens.input_tokens + tokens.output_tokens === 0) return undefined
  // Gemini's Chat Completions API shows thinking in the total alone.
  return { ...tokens, output_tokens: Math.max(tokens.output_tokens, total - tokens.input_tokens) }
}

/** The tokens that a reply reports, and their price where it is known. */
export async function usageOf(
  request: Request,
  bodies: readonly Body[],
  prices: Record<string, Price>,
): Promise<Usage | undefined> {
  const counts = mergedCounts(bodies)
  if (!counts) return undefined
  // An Azure deployment can have any name, so the reply's word for the model comes first.
  const models = [modelIn(bodies), request.model].filter((model) => typeof model === 'string')
  const named = models.findLast((model) => Object.hasOwn(prices, model))
  const price = named === undefined ? undefined : prices[named]
  const listed = price ? [] : hostedNames(models, request.url)
  const tokens = await tokensIn(counts, models, listed.length > 0)
  if (!tokens) return undefined
  const usd = price
    ? (tokens.input_tokens * price.input + tokens.output_tokens * price.output) / 1e6
    : await listedPrice(tokens, listed, request.url)
  const counted = { inputTokens: tokens.input_tokens, outputTokens: tokens.output_tokens }
  return usd === undefined ? counted : { ...counted, usd }
}

function modelIn(bodies: readonly Body[]): unknown {
  return bodies
    .map(
      ({ model, modelVersion, message }) =>
        model ?? modelVersion ?? (isRecord(message) && message.model),
    )
    .find(Boolean)
}

const CHARACTERS_PER_TOKEN = 4

/** For the budget, when a reply reports no usage. An event of a stream carries about one token. */
export function estimateUsage(
  request: Request & Pick<OutgoingRequest, 'text'>,
  bodies: readonly Body[],
  prices: Record<string, Price>,
): Promise<Usage | undefined> {
  const prompt_tokens = Math.ceil(request.text.length / CHARACTERS_PER_TOKEN)
  const completion_tokens =
    bodies.length > 1
      ? bodies.length
      : Math.ceil(JSON.stringify(bodies).length / CHARACTERS_PER_TOKEN)
  const usage = {
    prompt_tokens,
    completion_tokens,
    total_tokens: prompt_tokens + completion_tokens,
  }
  return usageOf(request, [{ model: modelIn(bodies), usage }], prices)
}
