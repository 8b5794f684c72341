import { z } from 'zod'

export const usageSchema = z.strictObject({
  inputTokens: z.number().min(0),
  outputTokens: z.number().min(0),
  /** Leave it out when the price is unknown: unknown is not free. */
  usd: z.number().min(0).optional(),
})
export type Usage = z.infer<typeof usageSchema>

/** The price is known only if the price of every part is. */
export function totalUsage(parts: readonly Usage[]): Usage | undefined {
  if (parts.length === 0) return undefined
  const sum = (key: keyof Usage): number =>
    parts.reduce((total, part) => total + (part[key] ?? 0), 0)
  const tokens = { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') }
  return parts.every((part) => part.usd !== undefined) ? { ...tokens, usd: sum('usd') } : tokens
}
