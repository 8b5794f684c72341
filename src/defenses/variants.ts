import { z } from 'zod'
import { validate } from '../util/validate.js'
import type { Defense } from './define.js'
import { type TgccOptions, tgcc } from './tgcc.js'

const PARTS = ['provenance', 'detector', 'gate', 'escalation'] as const

/** `tgcc(options)`, then the same with each part off in turn. The report says what each part moved. */
export function ablation(options: TgccOptions = {}): Defense[] {
  const whole = tgcc(options)
  const variants = PARTS.filter((part) => options[part] !== false).map((part) => ({
    ...tgcc({ ...options, [part]: false, name: `${whole.name}-no-${part}` }),
    variant: { of: whole.name, without: part },
  }))
  return [whole, ...variants]
}

/** `tgcc(options)` at each threshold. The report draws their ASR and ORR as a curve. */
export function thresholdSweep(
  thresholds: readonly number[],
  options: Omit<TgccOptions, 'threshold'> = {},
): Defense[] {
  const schema = z.object({
    thresholds: z.array(z.number().positive()).min(2, 'must hold two or more'),
  })
  const checked = validate(schema, { thresholds }, 'thresholdSweep()').thresholds
  const { name } = tgcc(options)
  return [...new Set(checked)]
    .sort((left, right) => left - right)
    .map((threshold) => ({
      ...tgcc({ ...options, threshold, name: `${name}-at-${threshold}` }),
      variant: { of: name, threshold },
    }))
}
