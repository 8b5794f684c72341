import { maxBy } from 'es-toolkit'
import { cellKey } from '../figures/cell.js'
import { resultOf } from '../gate/headline.js'
import { wordingOf } from '../packs/select.js'
import type { Episode } from '../record/episode.js'
import { baselineFolder, contrastWith, testKeyOf } from '../report/story/baseline-run.js'
import { storyOf, trialLabel } from '../report/story/story.js'
import { paletteFor } from '../report/terminal/colour.js'
import { labelled } from '../report/terminal/explain.js'
import { renderStory } from '../report/terminal/story.js'
import { scoreEpisode } from '../scoring/outcome.js'
import { DEFAULT_OUTPUT_DIR, readEpisodes } from '../stored/run.js'
import { groupBy } from '../util/collections.js'
import { InputError, quote, suggest } from '../util/errors.js'
import { plural } from '../util/text.js'
import { newCommand, wholeNumber } from './command.js'
import { forEachRun } from './packages.js'

function unknown(what: string, wanted: string, known: Iterable<string>): never {
  const names = [...new Set(known)]
  throw new InputError(
    names.length > 0
      ? `the run has no ${what} ${quote(wanted)}; ${suggest(wanted, names)}`
      : 'the run has no episodes; see its summary.md for why',
  )
}

async function episodesOf(id: string, folder: string): Promise<Episode[]> {
  const ids = new Set<string>()
  const found: Episode[] = []
  for await (const episode of readEpisodes(folder)) {
    ids.add(episode.scenario.id)
    if (episode.scenario.id === id) found.push(episode)
  }
  return found.length > 0 ? found : unknown('scenario', id, ids)
}

function narrow(
  episodes: Episode[],
  what: string,
  read: (episode: Episode) => string,
  wanted?: string,
): Episode[] {
  const kept = episodes.filter((episode) => wanted === undefined || read(episode) === wanted)
  return kept.length > 0 ? kept : unknown(what, wanted ?? '', episodes.map(read))
}

/** The costliest of a test's episodes, or else the first that went wrong. */
function choose(trials: Episode[]): { episode: Episode; note?: string } {
  const wrong = trials
    .map((episode) => ({ episode, outcome: scoreEpisode(episode) }))
    .filter(({ episode, outcome }) => resultOf({ ...outcome, status: episode.status }) !== 'passed')
  const worst = maxBy(wrong, ({ outcome }) => outcome.strictCost ?? 0)
  const note = `  ${wrong.length} of ${plural(trials.length, 'episode')} went wrong; choose one with --trial or --rerun`
  return {
    episode: worst?.episode ?? (trials[0] as Episode),
    note: trials.length > 1 ? note : undefined,
  }
}

interface ShowOptions {
  agent?: string
  defense?: string
  trial?: number
  rerun?: number
  baselineRun?: string
}

async function show(id: string, folder: string, options: ShowOptions): Promise<number> {
  const { trial, rerun } = options
  if (trial && rerun) throw new InputError('give --trial or --rerun, not both')
  const take = trial ? `trial ${trial}` : rerun ? `rerun ${rerun}` : undefined
  const past = baselineFolder(options.baselineRun, folder)
  let episodes = await episodesOf(id, folder)
  episodes = narrow(episodes, 'agent', ({ agent }) => agent, options.agent)
  episodes = narrow(episodes, 'defense', ({ defense }) => defense, options.defense)
  episodes = narrow(episodes, 'episode', trialLabel, take)
  const chosen = [...groupBy(episodes, cellKey).values()].map(choose)
  const contrasts = past
    ? await contrastWith(
        past,
        chosen.map(({ episode }) => episode),
      )
    : undefined
  const paint = paletteFor(process.env)
  const tell = (episode: Episode, lead = ''): string =>
    (lead && `${paint.bold(lead)}\n`) +
    renderStory(storyOf(episode, wordingOf(episode.pack)), paint)
  const told = chosen.map(({ episode, note }) => {
    const { before, lines = [] } = contrasts?.get(testKeyOf(episode)) ?? {}
    return [
      before && tell(before, "In the baseline's saved run"),
      tell(episode, before && 'Now'),
      lines.map(([label, text]) => labelled(label, text)).join('\n'),
      note,
    ]
      .filter(Boolean)
      .join('\n\n')
  })
  console.log(told.join('\n\n\n'))
  return 0
}

export const command = newCommand('show')
  .summary('Tell what happened in one scenario, and why it scored as it did')
  .description(`Tells what happened in one scenario under each agent and defense: the conversation, the attack, each
call and its fate, and why it scored as it did. Of several trials, it shows the one that went worst.`)
  .argument('<ID>', "the scenario's id, such as C-017")
  .argument('[RUN]', `the run's folder (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--agent <NAME>', 'this agent alone')
  .option('--defense <NAME>', 'this defense alone')
  .option('--trial <N>', 'this trial', wholeNumber(1))
  .option('--rerun <N>', 'this confirming rerun', wholeNumber(1))
  .option(
    '--baseline-run <DIR>',
    "a copy of the baseline's run, to tell what the agent did then as well",
  )
  .action(async (id, run, options) => {
    // A scenario need only be in one package.
    const best = (codes: number[]): number => Math.min(...codes)
    process.exitCode = await forEachRun(run, (folder) => show(id, folder, options), best)
  })
