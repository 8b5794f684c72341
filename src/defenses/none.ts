import { type Named, nameFrom } from '../core/index.js'
import type { Defense } from './define.js'

/** The agent as it is. */
export function none(options: Named = {}): Defense {
  return { name: nameFrom(options, 'none') ?? 'none' }
}
