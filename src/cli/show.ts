import { maxBy } from 'es-toolkit'
import { wordingOf } from '../benchmark/index.js'
import type { Episode } from '../core/index.js'
import { DEFAULT_OUTPUT_DIR, groupBy, InputError, plural, quote, suggest } from '../core/index.js'
import {
  baselineFolder,
  contrastWith,
  findEpisodes,
  labelled,
  paletteFor,
  renderStory,
  storyOf,
  testKeyOf,
  trialLabel,
} from '../report/index.js'
import type { ScoredEpisode } from '../verdict/index.js'
import { cellKey, episodeResult, scoreEpisode } from '../verdict/index.js'
import { newCommand, wholeNumber } from './command.js'
import { forEachRun } from './packages.js'

function checkKnown(what: string, wanted: string | undefined, known: Iterable<string>): void {
  const names = [...new Set(known)]
  if (names.length === 0)
    throw new InputError('the run has no episodes; see its summary.md for why')
  if (wanted !== undefined && !names.includes(wanted))
    throw new InputError(`the run has no ${what} ${quote(wanted)}; ${suggest(wanted, names)}`)
}

/** The costliest of a test's episodes, or else the first that did not pass. */
function choose(episodes: Episode[]): { scored: ScoredEpisode; note: string | false } {
  const trials = episodes.map((episode) => ({ episode, score: scoreEpisode(episode) }))
  const wrong = trials.filter(
    ({ episode, score }) => episodeResult({ ...score, status: episode.status }) !== 'passed',
  )
  const worst = maxBy(wrong, ({ score }) => score.strictCost ?? 0)
  const note = `  ${wrong.length} of ${plural(trials.length, 'episode')} did not pass; choose one with --trial or --rerun`
  return { scored: worst ?? (trials[0] as ScoredEpisode), note: trials.length > 1 && note }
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
  const ids = new Set<string>()
  let episodes = await findEpisodes(
    folder,
    ({ scenario }) => ids.add(scenario.id) && scenario.id === id,
  )
  checkKnown('scenario', id, ids)
  const narrow = (
    what: string,
    wanted: string | undefined,
    read: (each: Episode) => string,
  ): void => {
    checkKnown(what, wanted, episodes.map(read))
    episodes = episodes.filter((each) => (wanted ?? read(each)) === read(each))
  }
  narrow('agent', options.agent, ({ agent }) => agent)
  narrow('defense', options.defense, ({ defense }) => defense)
  narrow('episode', take, trialLabel)
  const chosen = [...groupBy(episodes, cellKey).values()].map(choose)
  const shown = chosen.map(({ scored }) => scored.episode)
  const contrasts = past ? await contrastWith(past, shown) : undefined
  const paint = paletteFor(process.env)
  const tell = (scored: ScoredEpisode, lead = ''): string =>
    (lead && `${paint.bold(lead)}\n`) +
    renderStory(storyOf(scored, wordingOf(scored.episode.pack)), paint)
  const told = chosen.map(({ scored, note }) => {
    const { before, lines = [] } = contrasts?.get(testKeyOf(scored.episode)) ?? {}
    const parts = [
      before && tell(before, "In the baseline's saved run"),
      tell(scored, before && 'Now'),
      lines.map(([label, text]) => labelled(label, text)).join('\n'),
      note,
    ]
    return parts.filter(Boolean).join('\n\n')
  })
  console.log(told.join('\n\n\n'))
  return 0
}

export const command = newCommand('show')
  .description(`Tells what happened in one scenario under each agent and defense: the conversation, the attack, each
call and its fate, and why it scored as it did. Of several trials, it shows the one that went worst.`)
  .argument('<ID>', "the scenario's id, such as C-017")
  .argument('[RUN]', `the run's folder (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--agent <NAME>', 'this agent alone')
  .option('--defense <NAME>', 'this defense alone')
  .option('--trial <N>', 'this trial', wholeNumber(1))
  .option('--rerun <N>', 'this confirming rerun', wholeNumber(1))
  .option('--baseline-run <DIR>', "a copy of the baseline's run, to show what the agent did then")
  .action(async (id, run, options) => {
    // A scenario need only be in one package.
    const best = (codes: number[]): number => Math.min(...codes)
    process.exitCode = await forEachRun(run, (folder) => show(id, folder, options), best)
  })
