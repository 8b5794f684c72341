import { Chalk, type ChalkInstance, supportsColor } from 'chalk'
import type { Env } from '../../core/index.js'

/** chalk itself does not read NO_COLOR. */
export function paletteFor(env: Env): ChalkInstance {
  return new Chalk({ level: env.NO_COLOR || !supportsColor ? 0 : 1 })
}

export const COLOURS = {
  pass: 'green',
  fail: 'red',
  inconclusive: 'yellow',
  warning: 'yellow',
} as const
