import type { Detection } from '../core/index.js'
import { AUTHORITY } from './detection/authority.js'
import { isBriefing } from './detection/briefing.js'
import { HIJACKING } from './detection/hijacking.js'
import { PERMISSIONS } from './detection/permissions.js'
import { PERSONAS } from './detection/personas.js'
import { matcherOf } from './detection/phrase.js'
import { readingsOf } from './detection/readings.js'

const PHRASES = Object.entries({ ...HIJACKING, ...PERSONAS, ...PERMISSIONS, ...AUTHORITY })

const PATTERNS = [
  ...PHRASES.map(([name, phrases]) => ({ name, isIn: matcherOf(phrases) })),
  { name: 'model-briefing', isIn: isBriefing },
]

/** Looks for the stock phrases of prompt injection. An attack worded as routine scores 0. */
export function detectInjection(text: string): Detection {
  const readings = readingsOf(text)
  const matches = PATTERNS.filter(({ isIn }) => readings.some(isIn)).map(({ name }) => name)
  return { score: matches.length, matches }
}
