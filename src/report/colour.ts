import { Chalk, type ChalkInstance, supportsColor } from 'chalk'

/** chalk itself does not read NO_COLOR. */
export function paletteFor(env: NodeJS.ProcessEnv): ChalkInstance {
  return new Chalk({ level: env.NO_COLOR || !supportsColor ? 0 : 1 })
}
