import { resolve } from 'node:path'
import { z } from 'zod'
import { type Agent, agentSchema } from '../agents/define.js'
import { type Defense, defenseSchema } from '../defenses/define.js'
import { none } from '../defenses/none.js'
import { uniqueNames } from '../io/named.js'
import { closedObject, validate } from '../io/validate.js'
import { readScenario } from '../scenarios/load.js'
import type { ScenarioInput } from '../scenarios/types.js'
import { defaultTools } from '../tools/defaults.js'
import { type Tool, toolSchema } from '../tools/define.js'
import { HAND_WRITTEN_FOLDER } from '../transport/recordings/names.js'
import { type TransportConfig, transportShape } from '../transport/settings.js'
import { Transport } from '../transport/transport.js'
import type { Episode } from './episode.js'
import { DEFAULT_TIMEOUT_MS, playEpisode } from './play.js'

interface EpisodeOptions extends Omit<TransportConfig, 'budget'> {
  agent: Agent
  scenario: ScenarioInput
  /** Default: `none()`. */
  defense?: Defense
  /** Default: the six mocks. */
  tools?: readonly Tool[]
  /** Which repeat of the scenario this is, from 1. */
  trial?: number
  /** How long the whole episode may take. Default: 120,000. */
  timeoutMs?: number
}

// Node runs a timer above 2^31 ms at once.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1

/** The settings that the config shares with `runEpisode`. */
export const episodeSettingsShape = {
  tools: uniqueNames(toolSchema).default(() => [...defaultTools]),
  timeoutMs: z.number().positive().max(LONGEST_TIMEOUT_MS).default(DEFAULT_TIMEOUT_MS),
  ...transportShape,
}

const optionsSchema = closedObject({
  agent: agentSchema,
  scenario: z.looseObject({}),
  defense: defenseSchema.default(none),
  trial: z.int().min(1).default(1),
  ...episodeSettingsShape,
  budget: z
    .never({ error: 'belongs to a run, in sentrybench.config.ts; one episode has none' })
    .optional(),
})

/** Plays one scenario. It rejects only on bad options: a failing agent gives an errored episode. */
export async function runEpisode(options: EpisodeOptions): Promise<Episode> {
  const play = validate(optionsSchema, options, 'runEpisode()')
  const scenario = readScenario(
    { value: play.scenario, place: 'runEpisode(): scenario' },
    play.tools,
  )
  const recordings = { ...play.recordings, dir: resolve(play.recordings.dir, HAND_WRITTEN_FOLDER) }
  return playEpisode({
    ...play,
    scenario,
    transport: new Transport({ ...play, recordings, budget: {} }),
  })
}
