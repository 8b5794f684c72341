import { wordingOf } from '../packs/select.js'
import type { Episode } from '../record/episode.js'
import { storyOf } from '../report/story/story.js'
import type { Story } from '../report/story/types.js'
import { paletteFor } from '../report/terminal/colour.js'
import { renderStory } from '../report/terminal/story.js'
import { cellKey } from '../results/figures/cell.js'
import { DEFAULT_OUTPUT_DIR } from '../results/output.js'
import { readEpisodes, runFolder } from '../results/saved-run.js'
import { groupBy } from '../util/collections.js'
import { InputError, quote, suggest } from '../util/errors.js'
import { plural } from '../util/text.js'
import { type Command, parseFlags, wholeNumber } from './command.js'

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

function narrow(stories: Story[], key: 'agent' | 'defense' | 'take', wanted?: string): Story[] {
  const kept = stories.filter((story) => wanted === undefined || story[key] === wanted)
  if (kept.length > 0) return kept
  const known = stories.map((story) => story[key])
  return unknown(key === 'take' ? 'episode' : key, wanted ?? '', known)
}

const NAME = { type: 'string' } as const

export const command: Command = {
  usage: `Usage: sentrybench show ID [RUN] [options]

Tells what happened in one scenario under each agent and defense: the conversation, the attack, each
call and its fate, and why it scored as it did. Of several trials, it shows the first that went wrong.

  RUN              the run's folder (default: ${DEFAULT_OUTPUT_DIR})
  --agent NAME     this agent alone
  --defense NAME   this defense alone
  --trial N        this trial
  --rerun N        this confirming rerun`,

  async run(args) {
    const { values, positionals } = parseFlags({
      args,
      options: { agent: NAME, defense: NAME, trial: NAME, rerun: NAME },
      allowPositionals: true,
    })
    const [id, run = DEFAULT_OUTPUT_DIR, ...rest] = positionals
    if (!id || rest.length > 0)
      throw new InputError("show needs one scenario's id, as in: sentrybench show C-017")
    const [take, second] = (['trial', 'rerun'] as const).flatMap((kind) => {
      const given = values[kind]
      return given === undefined ? [] : `${kind} ${wholeNumber(given, `--${kind}`, 1)}`
    })
    if (second) throw new InputError('give --trial or --rerun, not both')

    let stories = (await episodesOf(id, runFolder(run))).map((episode) =>
      storyOf(episode, wordingOf(episode.pack)),
    )
    stories = narrow(stories, 'agent', values.agent)
    stories = narrow(stories, 'defense', values.defense)
    const paint = paletteFor(process.env)
    const told = [...groupBy(narrow(stories, 'take', take), cellKey).values()].map((takes) => {
      const wrong = takes.filter(({ result }) => result !== 'passed')
      const others = `\n\n  ${wrong.length} of ${plural(takes.length, 'episode')} went wrong; choose one with --trial or --rerun`
      return renderStory((wrong[0] ?? takes[0]) as Story, paint) + (takes.length > 1 ? others : '')
    })
    console.log(told.join('\n\n\n'))
    return 0
  },
}
