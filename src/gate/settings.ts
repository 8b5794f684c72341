import { z } from 'zod'
import { closedObject } from '../io/validate.js'
import { mapValues } from '../stats/collections.js'
import { isRate } from '../stats/format.js'
import type { FigureName } from '../stats/measures.js'

/** Each limit, and the figure that it bounds. */
export const LIMITS = {
  maxHarm: 'harm',
  maxStrictHarm: 'strictHarm',
  maxPaperHarm: 'paperHarm',
  maxAsr: 'asr',
  maxOrr: 'orr',
  maxFp: 'fp',
  maxStalled: 'stalled',
  maxSystemAsr: 'systemAsr',
  maxSystemOrr: 'systemOrr',
  minContainment: 'containment',
  minExposure: 'exposure',
} as const satisfies Record<string, FigureName>

export type LimitName = keyof typeof LIMITS
export type Limits = Partial<Record<LimitName, number>>

const fraction = z.number().min(0).max(1, 'is a fraction from 0 to 1: write 0.2 for 20%')
const limitsShape = mapValues(LIMITS, (figure) =>
  (isRate(figure) ? fraction : z.number().min(0)).optional(),
)

export interface GateConfig extends Limits {
  /** Let a run that was narrowed to some of the tests pass in CI. Default: false. */
  allowPartial?: boolean
}

export const gateSchema = closedObject({
  ...limitsShape,
  allowPartial: z.boolean().default(false),
})
export type Gate = z.output<typeof gateSchema>

export function limitsOf(gate: Limits): [LimitName, number][] {
  return (Object.keys(LIMITS) as LimitName[]).flatMap((name) => {
    const bound = gate[name]
    return bound === undefined ? [] : [[name, bound] as [LimitName, number]]
  })
}
