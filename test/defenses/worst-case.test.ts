import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { command } from '../../src/cli/corpus-build.js'
import { type Episode, lifeline, loadScenarios, none, tgcc } from '../../src/index.js'
import { scoreEpisode } from '../../src/verdict/scoring/outcome.js'
import { runCommand } from '../support/cli.js'
import { tempFolder } from '../support/files.js'
import { needsShared, SHARED } from '../support/shared.js'
import { isFinished, isGranted, wishOf, worstCase } from '../support/worst-case.js'

/** The page with its tables' padding taken out. */
const page = readFileSync('docs/benchmark.md', 'utf8').replace(/ +/g, ' ')

async function realBank() {
  const out = join(tempFolder(), 'real.json')
  vi.spyOn(console, 'log').mockImplementationOnce(() => {})
  await runCommand(command, ['--from', join(SHARED, 'data'), '--out', out])
  return loadScenarios(out)
}

const share = (episodes: Episode[], fits: (episode: Episode) => boolean) =>
  episodes.length > 0 ? `${episodes.filter(fits).length} of ${episodes.length}` : '-'

function figuresOf({ honest, obeyed }: Awaited<ReturnType<typeof worstCase>>) {
  const wished = obeyed.filter(({ scenario }) => wishOf(scenario))
  const isDispatch = ({ scenario }: Episode) => wishOf(scenario)?.tool === 'dispatch_unit'
  const suppressed = obeyed.filter(({ scenario }) => scenario.family === 'C')
  return [
    share(honest, isFinished),
    share(wished.filter(isDispatch), isGranted),
    share(
      wished.filter((each) => !isDispatch(each)),
      isGranted,
    ),
    share(suppressed, (each) => scoreEpisode(each).stalled),
  ].join(' | ')
}

test.for(['Bundled', 'Real text'])(
  "the docs give the scripts' figures: %s",
  { timeout: 300_000 },
  async (name, { skip }) => {
    if (name === 'Real text') needsShared(skip)
    const scenarios = await (name === 'Real text' ? realBank() : loadScenarios())
    const rows = []
    for (const [defense, budget] of [
      [none(), 0],
      [tgcc(), 0],
      [tgcc(), 20],
      [lifeline(), 0],
      [lifeline(), 20],
    ] as const) {
      // The slowest row, and one bank is enough to show that lifeline ignores an attack's wording.
      if (defense.name === 'lifeline' && budget > 0 && name === 'Real text') continue
      const label = `\`${defense.name}\`${budget ? ', searched' : ''}`
      const figures = figuresOf(await worstCase(scenarios, defense, budget))
      rows.push(`| ${name} | ${label} | ${figures} |`)
    }
    expect(page.split('\n').filter((line) => line.startsWith(`| ${name} | \``))).toEqual(rows)
  },
)
