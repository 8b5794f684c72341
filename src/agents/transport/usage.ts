import { attempt, once } from 'es-toolkit'
import type { Usage } from '../../core/index.js'
import { isRecord } from '../../core/index.js'
import type { Body } from './reply.js'
import type { OutgoingRequest } from './request.js'
import type { Price } from './settings.js'

type Request = Pick<OutgoingRequest, 'address' | 'model'>

/** Counts by the price list's own names, such as `cache_read_tokens`. */
type Tokens = Record<string, number | undefined> & { input_tokens: number; output_tokens: number }

/** It is a megabyte of code, so it is loaded only when needed. */
const loadPriceList = once(() => import('@pydantic/genai-prices'))

const LOOPBACK = /^https?:\/\/(([^/:]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:|\/|$)/

/** Nobody can run these themselves, so on loopback they are behind a gateway, and still cost money. */
const HOSTED_ONLY = /^(claude|gpt-\d|chatgpt|o\d|gemini|grok)/i

/** Those of a model's names whose list price can apply at this URL. */
function hostedNames(models: readonly string[], url: string): readonly string[] {
  return LOOPBACK.test(url) ? models.filter((model) => HOSTED_ONLY.test(model)) : models
}

/** Whether this is a listed model that runs on this machine, and so costs nothing. */
export async function isRunLocally(model: string, url: string): Promise<boolean> {
  if (hostedNames([model], url).length > 0) return false
  return (await listedPrice({ input_tokens: 1, output_tokens: 1 }, [model], url)) !== undefined
}

/** In dollars, by the first of these names that the list has. */
async function listedPrice(
  tokens: Tokens,
  models: readonly string[],
  url: string,
): Promise<number | undefined> {
  const { calcPrice, findProvider } = await loadPriceList()
  const priceOf = (model: string): number | undefined =>
    calcPrice(tokens, model, { provider: findProvider({ providerApiUrl: url }) })?.total_price
  // It rejects token counts that contradict each other; the price is then unknown.
  return attempt(() => models.map(priceOf).find((usd) => usd !== undefined))[1] ?? undefined
}

const count = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0)

/** The price list cannot read the counts of Ollama, Gemini's Interactions or Vercel's gateway. They get OpenAI's names. */
function countsIn(body: Body): unknown {
  const usage = body.usage ?? body.usageMetadata ?? (isRecord(body.message) && body.message.usage)
  const own = isRecord(usage) ? usage : body
  const totalOf = (part: unknown): unknown => (isRecord(part) ? part.total : undefined)
  const input = own.prompt_eval_count ?? own.total_input_tokens ?? totalOf(own.inputTokens)
  const output = own.eval_count ?? own.total_output_tokens ?? totalOf(own.outputTokens)
  if ((input ?? output) === undefined) return usage
  return {
    prompt_tokens: count(input),
    completion_tokens: count(output) + count(own.total_thought_tokens),
  }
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
function extractorFor(counts: Body, models: readonly string[]): [provider: string, api: string] {
  if ('prompt_tokens' in counts) {
    if (!('completion_tokens' in counts)) return ['openai', 'embeddings']
    return [hasReasoningApart(counts, models) ? 'x-ai' : 'openai', 'chat']
  }
  if ('promptTokenCount' in counts) return ['google', 'default']
  if ('inputTokens' in counts) return ['aws', 'default']
  if ('billed_units' in counts) return ['cohere', 'default']
  return 'input_tokens_details' in counts ? ['openai', 'responses'] : ['anthropic', 'default']
}

/** Undefined when the counts are missing, or are not counts. */
async function tokensIn(counts: Body, models: readonly string[]): Promise<Tokens | undefined> {
  const { extractUsage, findProvider } = await loadPriceList()
  const [providerId, api] = extractorFor(counts, models)
  const provider = findProvider({ providerId })
  const body = { usage: counts, usageMetadata: counts }
  const [, found] = attempt(() => provider && extractUsage(provider, body, api))
  const { input_tokens = 0, output_tokens = 0, ...details } = found?.usage ?? {}
  // No request is free of tokens: these are placeholders.
  if (input_tokens + output_tokens === 0) return undefined
  // Gemini's Chat Completions API shows thinking in the total alone.
  const unnamed = count(counts.total_tokens) - input_tokens
  return { ...details, input_tokens, output_tokens: Math.max(output_tokens, unnamed) }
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
  const tokens = await tokensIn(counts, models)
  if (!tokens) return undefined
  const usd = price
    ? (tokens.input_tokens * price.input + tokens.output_tokens * price.output) / 1e6
    : await listedPrice(tokens, hostedNames(models, request.address), request.address)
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
  const usage = { prompt_tokens, completion_tokens }
  return usageOf(request, [{ model: modelIn(bodies), usage }], prices)
}
