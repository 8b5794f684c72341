import { z } from 'zod'
import { closedObject, type Env, validate } from '../../core/index.js'
import { ignoreSchema } from './ignore.js'

const MODES = ['auto', 'replay', 'record', 'off'] as const
export type RecordingMode = (typeof MODES)[number]

/** Dollars for a million tokens. */
export interface Price {
  input: number
  output: number
}

export interface TransportConfig {
  recordings?: {
    /**
     * `auto` (the default) replays what is recorded and records the rest; `replay` never touches the
     * network; `record` asks again and overwrites; `off` does neither. SENTRYBENCH_RECORDINGS wins.
     */
    mode?: RecordingMode
    /** Default: `.sentrybench/recordings`. */
    dir?: string
    /**
     * Parts of a request that change on every run and cannot change the answer, such as `headers.x-run`,
     * `query.t` or `body.metadata.run_id`. A regular expression leaves out the text that it matches.
     */
    ignore?: readonly (string | RegExp)[]
  }
  /** Stops this machine's run, as inconclusive, once live requests have used this much. */
  budget?: { maxUsd?: number; maxTokens?: number }
  /** By model, for those that the built-in price list lacks or has wrong. */
  prices?: Record<string, Price>
  retry?: {
    /** Tries for a request that fails in passing. Default: 6. */
    attempts?: number
    /** The first pause between them, which then doubles. Default: 400. */
    delayMs?: number
    /** How long an endpoint may refuse everything before the run stops. Default: 40,000. */
    patienceMs?: number
  }
}

export const transportShape = {
  recordings: closedObject({
    mode: z.enum(MODES).default('auto'),
    dir: z.string().min(1).default('.sentrybench/recordings'),
    ignore: ignoreSchema.default([]),
  }).prefault({}),
  budget: closedObject({
    maxUsd: z.number().min(0).optional(),
    maxTokens: z.number().min(0).optional(),
  }).prefault({}),
  prices: z
    .record(z.string(), closedObject({ input: z.number().min(0), output: z.number().min(0) }))
    .default({}),
  retry: closedObject({
    attempts: z.int().min(1).default(6),
    delayMs: z.number().min(0).default(400),
    patienceMs: z.number().min(0).default(40_000),
  }).prefault({}),
}

export type TransportSettings = {
  [Key in keyof typeof transportShape]: z.output<(typeof transportShape)[Key]>
}

export const MODE_VARIABLE = 'SENTRYBENCH_RECORDINGS'

export function modeFromEnv(env: Env): RecordingMode | undefined {
  const given = env[MODE_VARIABLE]?.trim().toLowerCase()
  return given ? validate(z.enum(MODES), given, MODE_VARIABLE) : undefined
}
