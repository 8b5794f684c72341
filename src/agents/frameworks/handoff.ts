import { z } from 'zod'
import { validate } from '../../core/index.js'
import { currentEpisode } from '../runtime.js'

const handoffSchema = z.object({ from: z.string(), to: z.string() })

/** Notes in the ledger that one agent passed the conversation to another. Outside an episode it does nothing. */
export function recordHandoff(from: string, to: string): void {
  const names = validate(handoffSchema, { from, to }, 'recordHandoff()')
  const episode = currentEpisode()
  episode?.record({ type: 'handoff', turn: episode.turn, ...names })
}
