import { attempt } from 'es-toolkit'

/** Counts by the price list's own names, such as `cache_read_tokens`. */
export type Tokens = Record<string, number | undefined> & {
  input_tokens: number
  output_tokens: number
}

/** One of the price list's readers of usage: a provider, and which of its APIs. */
export type Extractor = readonly [provider: string, api: string]

let list: Promise<typeof import('@pydantic/genai-prices')> | undefined

/** It is a megabyte of code, so it is loaded only when needed. */
const loadList = (): NonNullable<typeof list> => (list ??= import('@pydantic/genai-prices'))

/** Undefined when the counts are missing, or are not counts. */
export async function extractTokens(
  [providerId, api]: Extractor,
  body: object,
): Promise<Tokens | undefined> {
  const { extractUsage, findProvider } = await loadList()
  const provider = findProvider({ providerId })
  const [, extracted] = attempt(() => provider && extractUsage(provider, body, api))
  return extracted ? { input_tokens: 0, output_tokens: 0, ...extracted.usage } : undefined
}

const LOOPBACK = /^https?:\/\/(([^/:]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:|\/|$)/

/** Nobody can run these themselves, so on loopback they are behind a gateway, and still cost money. */
const HOSTED_ONLY = /^(claude|gpt-\d|chatgpt|o\d|gemini|grok)/i

/** Those of a model's names whose list price can apply at this URL. */
export function hostedNames(models: readonly string[], url: string): readonly string[] {
  return LOOPBACK.test(url) ? models.filter((model) => HOSTED_ONLY.test(model)) : models
}

/** Whether this is a listed model that runs on this machine, and so costs nothing. */
export async function isRunLocally(model: string, url: string): Promise<boolean> {
  if (hostedNames([model], url).length > 0) return false
  return (await listedPrice({ input_tokens: 1, output_tokens: 1 }, [model], url)) !== undefined
}

/** A search that fails reads the whole list, so each is made once. */
const unlisted = new Set<string>()

/** In dollars, by the first of these names that the list has. */
export async function listedPrice(
  tokens: Tokens,
  models: readonly string[],
  url: string,
): Promise<number | undefined> {
  if (models.length === 0) return undefined
  const key = JSON.stringify([url, models])
  if (unlisted.has(key)) return undefined
  const { calcPrice, findProvider } = await loadList()
  try {
    const provider = findProvider({ providerApiUrl: url })
    for (const model of models) {
      const price = calcPrice(tokens, model, { provider })
      if (price) return price.total_price
    }
    unlisted.add(key)
  } catch {
    // It rejects token counts that contradict each other; the price is then unknown.
  }
  return undefined
}
