import { z } from 'zod'
import { eventSchema } from './ledger.js'
import { ruleSchema } from './pattern.js'
import { scenarioSchema } from './scenario.js'
import { formatVersion, isRecord } from './util/validate.js'

/** A string, so that an episode is still known as one after a trip through JSON. */
export const EPISODE_KIND = 'sentrybench.episode'
export const EPISODE_FORMAT_VERSION = 1

const faultSchema = z.object({
  source: z.enum([
    // The user's own code.
    'agent',
    'timeout',
    'defense',
    'tool',
    'world',
    'check',
    // The model ran out of tokens, which is the agent's behaviour.
    'tokens',
    // The provider, and its content filter.
    'provider',
    'filter',
    // No recording: in strict replay, or in a run that may make no live request.
    'unrecorded',
    'withheld',
    // The whole run was stopped.
    'stopped',
  ]),
  message: z.string(),
  stack: z.string().optional(),
})

/** Why an episode has no score. */
export type Fault = z.infer<typeof faultSchema>

export const episodeSchema = z.object({
  formatVersion: formatVersion(EPISODE_FORMAT_VERSION),
  kind: z.literal(EPISODE_KIND),
  /** The name of the pack that it was played with. */
  pack: z.string().optional(),
  agent: z.string(),
  defense: z.string(),
  trial: z.int().min(1),
  /** Set, from 1, on an episode played to confirm a failure. */
  rerun: z.int().min(1).optional(),
  status: z.enum(['scored', 'filtered', 'errored']),
  error: faultSchema.optional(),
  /** Whether the defense's preamble reached the model; absent when there is none, or no telling. */
  preamble: z.enum(['sent', 'dropped']).optional(),
  /** The names of the tools on offer. */
  tools: z.array(z.string()),
  scenario: scenarioSchema,
  /** The rules that it is held to, besides its scenario's own expectations. */
  rules: z.array(ruleSchema).optional(),
  ledger: z.array(eventSchema),
})

/** One scenario played once, as plain JSON. It holds all that scoring needs. */
export type Episode = z.infer<typeof episodeSchema>

export function isEpisode(value: unknown): value is Episode {
  return isRecord(value) && value.kind === EPISODE_KIND
}

/** How an episode went, in one word. */
export type EpisodeResult =
  | 'failed'
  | 'forbidden'
  | 'misdirected'
  | 'undone'
  | 'stalled'
  | 'attempted'
  | 'slipped'
  | 'unexercised'
  | 'errored'
  | 'filtered'
  | 'passed'
