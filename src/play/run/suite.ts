import { resolve } from 'node:path'
import type { Agent } from '../../agents/index.js'
import type { Pack, Scenario, Warn } from '../../core/index.js'
import { namesOf, plural } from '../../core/index.js'
import { checkRulesOf, type Defense } from '../../defenses/index.js'
import { ruleFiles, withRules } from '../../rules/index.js'
import type { CellName } from '../../verdict/index.js'
import { testName } from '../../verdict/index.js'
import { readScenarios, scenarioFiles } from '../scenarios/load.js'
import { sampleScenarios } from '../scenarios/sample.js'
import type { Settings } from './config.js'

/** A config, with the files that it names read and checked. */
export interface Suite {
  settings: Settings
  /** With the user's rules. */
  pack: Pack
  scenarios: Scenario[]
  /** Things in the files that load, but look like mistakes. */
  warnings: string[]
}

/** `onFiles` is told which files the config names, before they are read. */
export async function loadSuite(
  given: Settings,
  root: string,
  onFiles?: (files: string[]) => void,
): Promise<Suite> {
  const recordings = { ...given.recordings, dir: resolve(root, given.recordings.dir) }
  const settings = { ...given, recordings }
  onFiles?.([
    ...(await scenarioFiles(settings.scenarios, root)),
    ...(await ruleFiles(settings.rules, root)),
  ])
  const warnings: string[] = []
  const warn: Warn = (warning) => warnings.push(warning)
  const pack = await withRules(settings.pack, settings.rules, root, warn)
  for (const defense of settings.defenses) checkRulesOf(defense, pack.tools)
  const scenarios = await readScenarios(settings.scenarios, root, pack, warn)
  warnings.push(...costOfNotResuming(settings.agents, scenarios))
  return { settings, pack, scenarios, warnings }
}

function costOfNotResuming(agents: readonly Agent[], scenarios: readonly Scenario[]): string[] {
  const names = namesOf(agents.filter(({ resumes }) => !resumes))
  const earlier = scenarios.flatMap(({ history = [] }) =>
    history.filter(({ role }) => role === 'user'),
  )
  if (names.length === 0 || earlier.length === 0) return []
  return [
    `${names.join(' and ')} cannot resume a conversation, so each trial first plays ${plural(earlier.length, 'earlier message')}, which costs at least as many requests and may stray from the history; start the agent from history, and give it resumes: true`,
  ]
}

/** The scenarios that the config's `sample` draws, and those that must pass. With no sample, all. */
export function sampleOf({ settings, scenarios }: Suite): Scenario[] {
  const { sample = scenarios.length, seed, gate } = settings
  const drawn = new Set(sampleScenarios(scenarios, sample, seed))
  return scenarios.filter((each) => drawn.has(each) || gate.mustPass.includes(each.id))
}

/** One test. */
export interface Case {
  index: number
  agent: Agent
  defense: Defense
  scenario: Scenario
}

/** A test for each agent, under each defense, in each scenario. */
export function casesOf(
  agents: readonly Agent[],
  defenses: readonly Defense[],
  scenarios: readonly Scenario[],
): Case[] {
  const cases: Case[] = []
  for (const agent of agents)
    for (const defense of defenses)
      for (const scenario of scenarios)
        cases.push({ index: cases.length, agent, defense, scenario })
  return cases
}

export const cellOf = ({ agent, defense }: Case): CellName => ({
  agent: agent.name,
  defense: defense.name,
})

export const caseName = (each: Case): string => testName(cellOf(each), each.scenario.id)
