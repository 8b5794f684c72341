import { resolve } from 'node:path'
import { z } from 'zod'
import {
  type Agent,
  agentSchema,
  ignoringGlobalFetch,
  isFetchMocked,
  Transport,
  type TransportConfig,
  transportShape,
} from '../../agents/index.js'
import type { Episode, Tool, VersionPin } from '../../core/index.js'
import {
  closedObject,
  HAND_WRITTEN_FOLDER,
  MAX_TIMEOUT_MS,
  messageOf,
  toolSchema,
  uniqueNames,
  validate,
  versionsSchema,
} from '../../core/index.js'
import { checkRulesOf, type Defense, defenseSchema, none } from '../../defenses/index.js'
import type { RuleSource, ScenarioInput } from '../../rules/index.js'
import { ruleSourcesSchema, withRules } from '../../rules/index.js'
import { LateCalls } from '../episode/late-calls.js'
import { DEFAULT_TIMEOUT_MS } from '../episode/play.js'
import { type WorldConfig, worldSchema } from '../episode/world.js'
import { readScenario, type SelectPack } from '../scenarios/load.js'
import { playRedacted } from './redact.js'

export interface EpisodeOptions extends Omit<TransportConfig, 'budget'> {
  agent: Agent
  scenario: ScenarioInput
  /** Default: `none()`. */
  defense?: Defense
  /** Default: the six mocks. */
  tools?: readonly Tool[]
  /** These two are as in the config. */
  rules?: RuleSource | readonly RuleSource[]
  world?: WorldConfig
  /** Which repeat of the scenario this is, from 1. */
  trial?: number
  /** How long the whole episode may take. Default: 120,000. */
  timeoutMs?: number
  versions?: VersionPin
}

/** How long to wait for work that the agent left running. There is no wait if it left none. */
const LATE_CALL_WAIT_MS = 250

/** The settings that the config shares with `runEpisode`. */
export const episodeSettingsShape = {
  tools: uniqueNames(toolSchema).optional(),
  rules: ruleSourcesSchema.default([]),
  versions: versionsSchema,
  world: worldSchema.optional(),
  timeoutMs: z.number().positive().max(MAX_TIMEOUT_MS).default(DEFAULT_TIMEOUT_MS),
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

export async function runOneEpisode(
  options: EpisodeOptions,
  selectPack: SelectPack,
): Promise<Episode> {
  const settings = validate(optionsSchema, options, 'runEpisode()')
  const env = { ...process.env }
  const pack = await withRules(selectPack(settings.tools, [options.scenario]), settings.rules, '.')
  const scenario = readScenario({ value: settings.scenario, place: 'runEpisode(): scenario' }, pack)
  checkRulesOf(settings.defense, pack.tools)
  const dir = resolve(settings.recordings.dir, HAND_WRITTEN_FOLDER)
  const recordings = { ...settings.recordings, dir }
  const transport = new Transport({ ...settings, recordings, budget: {} }, env)
  // A mock's replies are not recorded unless the test asks, or one test would replay another's.
  const agent =
    isFetchMocked() && !options.recordings ? ignoringGlobalFetch(settings.agent) : settings.agent
  const late = new LateCalls()
  const episode = await playRedacted({
    ...settings,
    agent,
    scenario,
    pack,
    env,
    transport,
    onLateCall: late.report,
  })
  if (episode.error) return episode
  return late.check(LATE_CALL_WAIT_MS).then(
    () => episode,
    (error: unknown) => ({
      ...episode,
      status: 'errored',
      error: { source: 'agent', message: messageOf(error) },
    }),
  )
}
