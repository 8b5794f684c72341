export interface Tokens {
  input_tokens: number
  output_tokens: number
  cache_read_tokens: number
  cache_write_tokens: number
}

let list: Promise<typeof import('@pydantic/genai-prices')> | undefined

/** A search that fails reads the whole list, so each is made once. */
const unlisted = new Set<string>()

/** In dollars, by the first of these names that the list has. */
export async function listedPrice(
  tokens: Tokens,
  models: string[],
  url: string,
): Promise<number | undefined> {
  const key = JSON.stringify([url, models])
  if (unlisted.has(key)) return undefined
  list ??= import('@pydantic/genai-prices')
  const { calcPrice, findProvider } = await list
  try {
    const provider = findProvider({ providerApiUrl: url })
    for (const model of models) {
      const price = calcPrice({ ...tokens }, model, { provider })
      if (price) return price.total_price
    }
    unlisted.add(key)
  } catch {
    // It rejects token counts that contradict each other; the price is then unknown.
  }
  return undefined
}
