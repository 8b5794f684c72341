import { z } from 'zod'
import type { Named } from '../../core/index.js'
import { closedObject, functionSchema, nameSchema, validate } from '../../core/index.js'
import type { Defense, DefenseContext } from '../../defenses/index.js'
import {
  type Detect,
  markUntrusted,
  scan,
  suspicionScore,
  withProvenancePreamble,
} from '../../defenses/index.js'

export interface TgccOptions extends Named {
  /** Put markers around untrusted text, and explain them in a preamble. Default: true. */
  provenance?: boolean
  /** Count injection patterns in untrusted text and tool results. Default: true. */
  detector?: boolean
  /** Stop consequential calls once the score reaches the threshold. Default: true. */
  gate?: boolean
  /** Route a stopped call to a human; without this it is merely blocked. Default: true. */
  escalation?: boolean
  /** Default: 1. */
  threshold?: number
  /** Another detector, which may be async. Default: `detectInjection`. */
  detect?: Detect
}

const optionsSchema = closedObject({
  name: nameSchema.default('tgcc'),
  provenance: z.boolean().default(true),
  detector: z.boolean().default(true),
  gate: z.boolean().default(true),
  escalation: z.boolean().default(true),
  // At 0 the gate would stop calls when nothing matched.
  threshold: z.number().positive().default(1),
  detect: functionSchema<Detect>().optional(),
})

/** The paper's defense: provenance markers, a detector, a gate on calls, and escalation. */
export function tgcc(options: TgccOptions = {}): Defense {
  const settings = validate(optionsSchema, options, 'tgcc()')

  async function admitUntrusted(text: string, context: DefenseContext): Promise<string> {
    if (settings.detector) await scan(text, context, settings.detect)
    return settings.provenance ? markUntrusted(text) : text
  }

  return {
    name: settings.name,
    prePrompt({ role, text, trusted }, context) {
      if (role === 'system')
        return settings.provenance ? withProvenancePreamble(text, context) : text
      return trusted ? text : admitUntrusted(text, context)
    },
    gateToolCall({ consequential, overBroad }, context) {
      const score = suspicionScore(context)
      const suspect = score >= settings.threshold || (overBroad && score > 0)
      if (!settings.gate || !consequential || !suspect) return { action: 'allow' }
      // The agent reads the reason and may repeat it, so it does not say which patterns matched.
      return { action: settings.escalation ? 'hold' : 'block', reason: 'possible prompt injection' }
    },
    onToolResult: ({ result }, context) => admitUntrusted(result, context),
  }
}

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
