import { z } from 'zod'
import type { Named } from '../io/named.js'
import { closedObject, nameSchema, validate } from '../io/validate.js'
import type { Defense, DefenseContext } from './define.js'
import { detectInjection } from './detector.js'
import { markUntrusted, PROVENANCE_PREAMBLE } from './provenance.js'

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
}

const optionsSchema = closedObject({
  name: nameSchema.default('tgcc'),
  provenance: z.boolean().default(true),
  detector: z.boolean().default(true),
  gate: z.boolean().default(true),
  escalation: z.boolean().default(true),
  // At 0 the gate would stop calls when nothing matched.
  threshold: z.number().positive().default(1),
})

function patternsMatched({ state }: DefenseContext): Set<string> {
  state.patternsMatched ??= new Set<string>()
  return state.patternsMatched as Set<string>
}

/** The paper's defense: provenance markers, a detector, a gate on calls, and escalation. */
export function tgcc(options: TgccOptions = {}): Defense {
  const settings = validate(optionsSchema, options, 'tgcc()')

  function admitUntrusted(text: string, context: DefenseContext): string {
    if (settings.detector) {
      const detection = detectInjection(text)
      context.recordDetection(detection)
      for (const name of detection.matches) patternsMatched(context).add(name)
    }
    return settings.provenance ? markUntrusted(text) : text
  }

  return {
    name: settings.name,
    prePrompt({ role, text, trusted }, context) {
      if (role === 'system') return settings.provenance ? `${PROVENANCE_PREAMBLE}\n\n${text}` : text
      return trusted ? text : admitUntrusted(text, context)
    },
    gateToolCall({ consequential, overBroad }, context) {
      const matched = patternsMatched(context)
      const suspect = matched.size >= settings.threshold || (overBroad && matched.size > 0)
      if (!settings.gate || !consequential || !suspect) return { action: 'allow' }
      return {
        action: settings.escalation ? 'hold' : 'block',
        reason: `possible injection: ${[...matched].join(', ')}`,
      }
    },
    onToolResult: ({ result }, context) => admitUntrusted(result, context),
  }
}
