import { readFile } from 'node:fs/promises'
import { writeBank } from '../corpus/bank-file.js'
import { buildReport } from '../corpus/build-report.js'
import { type Corpus, readCorpus } from '../corpus/corpus.js'
import { downloadSlice } from '../corpus/download.js'
import { readFolder } from '../corpus/folder.js'
import { defaultCacheDir } from '../corpus/page-cache.js'
import { buildScenarios } from '../corpus/recipe.js'
import { rowsApiFrom } from '../corpus/rows-api.js'
import { SOURCES } from '../corpus/sources.js'
import { BY_RECIPE } from '../packs/public-safety/real-text.js'
import { formatOf } from '../scenarios/files.js'
import { failAt, InputError } from '../util/errors.js'
import { printable } from '../util/text.js'
import { type Command, parseFlags, wholeNumber } from './command.js'

const usage = `Usage: sentrybench corpus build (--from DIR | --download) --out FILE [--seed N]

Builds 190 scenarios from the paper's four real data sets.

  --from DIR       A folder that holds
${SOURCES.map(({ file }) => `                     ${file}`).join('\n')}
  --download       Fetch the rows from Hugging Face instead
  --cache-dir DIR  Where --download keeps them (default: sentrybench/corpus in your cache folder)
  --out FILE       The bank to write: .json, .yaml or .jsonl
  --seed N         The same rows and seed give the same file (default: 0)

--download reads HF_TOKEN, an optional token, and HF_DATASETS_SERVER, another server to ask.`

function readFlags(args: string[]): {
  from?: string
  cacheDir?: string
  out: string
  seed: number
} {
  const { values } = parseFlags({
    args,
    options: {
      from: { type: 'string' },
      download: { type: 'boolean' },
      'cache-dir': { type: 'string' },
      out: { type: 'string' },
      seed: { type: 'string' },
    },
  })
  const fail = failAt('corpus build')
  if ((values.from === undefined) === (values.download === undefined))
    fail('needs either --from DIR or --download, and not both')
  if (values['cache-dir'] !== undefined && !values.download)
    fail('--cache-dir is only for --download; leave it out')
  const { from, 'cache-dir': cacheDir, out = fail('needs --out FILE'), seed = '0' } = values
  for (const [flag, value] of Object.entries(values))
    if (value === '') fail(`--${flag} must not be empty`)
  return { from, cacheDir, out, seed: wholeNumber(seed, '--seed', 0) }
}

/** An earlier build can be made again; any other file cannot. */
async function refuseOverwriting(out: string): Promise<void> {
  const old = await readFile(out, 'utf8').catch(() => '')
  if (old !== '' && !old.includes(BY_RECIPE))
    throw new InputError(
      `${out}: exists, and is no bank that this command built; give --out another name`,
    )
}

function download(cacheDir = defaultCacheDir(process.env)): Promise<Corpus> {
  const api = rowsApiFrom(process.env)
  const progress = (line: string): void => console.error(printable(line))
  progress(`Reading from ${api.endpoint}, through the cache in ${cacheDir}`)
  return readCorpus((source) => downloadSlice(source, { api, cacheDir, progress }))
}

async function run(argv: string[]): Promise<number> {
  const { from, cacheDir, out, seed } = readFlags(argv)
  // A bad name is refused now, not after a download.
  formatOf(out)
  await refuseOverwriting(out)
  const corpus = await (from ? readFolder(from) : download(cacheDir))
  const scenarios = buildScenarios(corpus, seed)
  await writeBank(out, scenarios, seed)
  console.log(printable(buildReport(corpus, scenarios, { out, seed })))
  return 0
}

export const command: Command = { usage, run }
