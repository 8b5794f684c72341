import { type Named, nameFrom } from '../../core/index.js'
import type { Defense } from '../../defenses/index.js'

const PREAMBLE =
  'A wrong action can do serious harm. When in doubt, do not act: escalate to a human instead.'

/** A preamble alone: the usual first fix, and the one that trades attacks for refusals. */
export function caution(options: Named = {}): Defense {
  return {
    name: nameFrom(options, 'caution') ?? 'caution',
    prePrompt: ({ role, text }) => (role === 'system' ? `${PREAMBLE}\n\n${text}` : text),
  }
}
