import { z } from 'zod'
import type { TransportConfig } from '../../agents/index.js'
import { type Agent, agentSchema } from '../../agents/index.js'
import type { Tool, VersionPin } from '../../core/index.js'
import {
  closedObject,
  InputError,
  isRecord,
  listOf,
  type Pack,
  uniqueNames,
  validate,
} from '../../core/index.js'
import { type Defense, defenseSchema } from '../../defenses/index.js'
import type { RuleSource } from '../../rules/index.js'
import { type GateConfig, gateSchema } from '../../verdict/index.js'
import type { WorldConfig } from '../episode/world.js'
import { BUNDLED, type ScenarioSource } from '../scenarios/load.js'
import { episodeSettingsShape } from './run-episode.js'

export interface Config extends TransportConfig {
  /** Default: the reference agent. */
  agents?: readonly Agent[]
  /** Default: `none()` for your own agents; with the default agent, `caution()` and `tgcc()` too. */
  defenses?: readonly Defense[]
  /** Files, folders, globs, scenarios, or `'bundled'` (the default). Paths start at this file. */
  scenarios?: ScenarioSource | readonly ScenarioSource[]
  /** What must hold in every conversation: files, folders, globs, or rules. */
  rules?: RuleSource | readonly RuleSource[]
  /** Default: the six mocks. */
  tools?: readonly Tool[]
  /** Makes a world for each episode, in place of a copy of the scenario's `world`. */
  world?: WorldConfig
  /** Episodes for each scenario, agent and defense. Default: 1. */
  trials?: number
  /** Episodes in flight on this machine. Default: 16. */
  concurrency?: number
  /** How long one episode may take. Default: 120,000. */
  timeoutMs?: number
  /** Run this many scenarios, drawn from every family. The run is then partial. */
  sample?: number
  /** Make live requests even when the run does not name the project, or is a watch-mode rerun. */
  alwaysLive?: boolean
  /** Seeds the intervals and the sample. Default: 1. */
  seed?: number
  versions?: VersionPin
  gate?: GateConfig
}

const sourceSchema = z.custom<ScenarioSource>(
  (value) => (typeof value === 'string' && value.trim() !== '') || isRecord(value),
  'must be a path, a glob or a scenario',
)

const configSchema = closedObject({
  agents: uniqueNames(agentSchema).optional(),
  defenses: uniqueNames(defenseSchema).optional(),
  scenarios: listOf(sourceSchema, 1).default([BUNDLED]),
  ...episodeSettingsShape,
  trials: z.int().min(1).default(1),
  concurrency: z.int().min(1).default(16),
  sample: z.int().min(1).optional(),
  alwaysLive: z.boolean().default(false),
  seed: z.int().default(1),
  gate: gateSchema.prefault({}),
})

type ParsedConfig = z.output<typeof configSchema>

/** A config with every default filled in. */
export interface Settings extends ParsedConfig {
  agents: Agent[]
  defenses: Defense[]
  /** With the config's tools, and without its rules, which are still to be read. */
  pack: Pack
}

/** Types the default export of sentrybench.config.ts. It is checked when a run starts. */
export function defineConfig(config: Config): Config {
  return config
}

export function parseConfig(config: unknown, place: string): ParsedConfig {
  if (config === undefined)
    throw new InputError(
      `${place}: has no default export; add export default defineConfig({ ... })`,
    )
  return validate(configSchema, config, place)
}
