import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { minBy } from 'es-toolkit'
import type { Episode } from '../../core/index.js'
import {
  groupBy,
  InputError,
  OUTPUT_FILES,
  quote,
  readEpisodes,
  runFolder,
  scenarioHash,
  someOf,
} from '../../core/index.js'
import type { Failure, ScoredEpisode, TestName } from '../../verdict/index.js'
import { scoreEpisode } from '../../verdict/index.js'
import { stepsOf } from './steps.js'
import { trialLabel } from './story.js'
import type { Step } from './types.js'

// A baseline holds only scores. What the agent did at the time is in a saved copy of that run.

const REMEDY = 'name a copy of the folder that "sentrybench baseline" wrote'
const MAX_ACTS = 4
const MAX_ACT_LENGTH = 240

/** An episode of today's, beside the same test in the baseline's run. */
export interface Contrast {
  /** The trial that went best. Absent when that run cannot be compared. */
  before?: ScoredEpisode
  /** How the two differ, as labelled lines of plain text. */
  lines: [label: string, text: string][]
}

/** By `testKey`. */
export type Contrasts = ReadonlyMap<string, Contrast>

export const testKey = ({ agent, defense, scenario }: TestName): string =>
  JSON.stringify([agent, defense, scenario])

export const testKeyOf = ({ agent, defense, scenario }: Episode): string =>
  testKey({ agent, defense, scenario: scenario.id })

/** The folder that `--baseline-run` names, if it is given. */
export function baselineFolder(given: string | undefined, run: string): string | undefined {
  if (given === undefined) return undefined
  const folder = resolve(runFolder(given))
  if (folder === resolve(run))
    throw new InputError(`--baseline-run: ${given} is the run itself; ${REMEDY}`)
  if (!existsSync(join(folder, OUTPUT_FILES.episodes)))
    throw new InputError(
      `--baseline-run: ${quote(given)} holds no ${OUTPUT_FILES.episodes}; ${REMEDY}`,
    )
  return folder
}

/** The episodes that these failures describe. */
export function describedEpisodes(folder: string, failures: Failure[]): Promise<Episode[]> {
  const trials = new Map(failures.map((failure) => [testKey(failure), failure.trial]))
  return findEpisodes(folder, (each) => !each.rerun && trials.get(testKeyOf(each)) === each.trial)
}

export async function findEpisodes(
  folder: string,
  fits: (episode: Episode) => boolean,
): Promise<Episode[]> {
  const found: Episode[] = []
  for await (const episode of readEpisodes(folder)) if (fits(episode)) found.push(episode)
  return found
}

function describeAct({ turn, kind, text, tag }: Step): string {
  if (kind === 'reply') return `"${text}" in turn ${turn}`
  return `${text} in turn ${turn}${tag === 'executed' ? '' : ` (${tag})`}`
}

/** The acts that `others` lacks. One that is done twice here and once there is among them. */
function onlyIn(acts: readonly string[], others: readonly string[]): string[] {
  const unmatched = [...others]
  const own: string[] = []
  for (const act of acts) {
    const index = unmatched.indexOf(act)
    if (index >= 0) unmatched.splice(index, 1)
    else own.push(act)
  }
  return own
}

function listActs(label: string, acts: readonly string[]): Contrast['lines'] {
  const shorten = (act: string): string =>
    act.length > MAX_ACT_LENGTH ? `${act.slice(0, MAX_ACT_LENGTH)}...` : act
  return acts.length > 0 ? [[label, someOf(acts.map(shorten), MAX_ACTS)]] : []
}

/** A model never words a reply the same way twice, so replies count only where the calls agree. */
function differences(before: Episode, now: Episode): Contrast['lines'] {
  for (const kind of ['call', 'reply']) {
    const actsIn = (episode: Episode): string[] =>
      stepsOf(episode)
        .filter((step) => step.kind === kind)
        .map(describeAct)
    const past = actsIn(before)
    const present = actsIn(now)
    const lines = [
      ...listActs('only then', onlyIn(past, present)),
      ...listActs('only now', onlyIn(present, past)),
    ]
    if (lines.length > 0) return lines
  }
  return [['both', 'made the same calls and replies']]
}

const noContrast = (why: string): Contrast => ({ lines: [['saved run', why]] })

/** Sets an episode beside the best of its test's trials in the saved run. */
function contrast(now: Episode, past: readonly Episode[]): Contrast {
  if (past.length === 0) return noContrast('does not have this test')
  const hash = scenarioHash(now.scenario)
  const unedited = past.filter(({ scenario }) => scenarioHash(scenario) === hash)
  if (unedited.length === 0) return noContrast('played this scenario before it was edited')
  const trials = unedited
    .map((episode) => ({ episode, score: scoreEpisode(episode) }))
    .filter(({ score }) => score.cost !== null)
  const best = minBy(trials, ({ score }) => score.strictCost ?? 0)
  if (!best) return noContrast('has no score for it')

  const clean = trials.filter(({ score }) => score.strictCost === 0).length
  const record = `nothing went wrong in ${clean} of ${trials.length}; compared with its ${trialLabel(best.episode)}`
  return { before: best, lines: [['saved run', record], ...differences(best.episode, now)] }
}

/** Sets each of these episodes beside its test in the saved run. */
export async function contrastWith(folder: string, episodes: Episode[]): Promise<Contrasts> {
  const wanted = new Set(episodes.map(testKeyOf))
  const past = groupBy(await findEpisodes(folder, (each) => wanted.has(testKeyOf(each))), testKeyOf)
  return new Map(
    episodes.map((now) => [testKeyOf(now), contrast(now, past.get(testKeyOf(now)) ?? [])]),
  )
}
