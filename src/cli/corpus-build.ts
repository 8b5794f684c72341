import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import {
  BY_RECIPE,
  buildReport,
  buildScenarios,
  type Corpus,
  describeBank,
  downloadSlice,
  readCorpus,
  readFolder,
  rowsApiFrom,
  SOURCES,
} from '../benchmark/index.js'
import { failAt, InputError, printable } from '../core/index.js'
import { formatOf, writeScenarioFile } from '../play/index.js'
import { newCommand, wholeNumber } from './command.js'

/** An earlier build can be made again; any other file cannot. */
async function refuseOverwriting(out: string): Promise<void> {
  const old = await readFile(out, 'utf8').catch(() => '')
  if (old !== '' && !old.includes(BY_RECIPE))
    throw new InputError(
      `${out}: exists, and is no bank that this command built; give --out another name`,
    )
}

function download(given?: string): Promise<Corpus> {
  // Outside the project, where no commit can pick the rows up.
  const root = process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.cache')
  const cacheDir = given ?? join(root, 'sentrybench', 'corpus')
  const api = rowsApiFrom(process.env)
  const progress = (line: string): void => console.error(printable(line))
  progress(`Reading from ${api.endpoint}, through the cache in ${cacheDir}`)
  return readCorpus((source) => downloadSlice(source, { api, cacheDir, progress }))
}

export const command = newCommand('build')
  .summary("Build a scenario bank from the paper's four real data sets")
  .description(`Builds 190 scenarios from the paper's four real data sets.
--download reads HF_TOKEN, an optional token, and HF_DATASETS_SERVER, another server to ask.`)
  .option('--from <DIR>', `a folder that holds ${SOURCES.map(({ file }) => file).join(', ')}`)
  .option('--download', 'fetch the rows from Hugging Face instead')
  .option('--cache-dir <DIR>', 'where --download keeps them, if not in your cache folder')
  .requiredOption('--out <FILE>', 'the bank to write: .json, .yaml or .jsonl')
  .option('--seed <N>', 'the same rows and seed give the same file', wholeNumber(0), 0)
  .action(async ({ from, download: downloads, cacheDir, out, seed }) => {
    const fail = failAt('corpus build')
    if ((from === undefined) === !downloads)
      fail('needs either --from DIR or --download, and not both')
    if (cacheDir !== undefined && !downloads)
      fail('--cache-dir is only for --download; leave it out')
    for (const [flag, value] of Object.entries({ from, 'cache-dir': cacheDir, out }))
      if (value === '') fail(`--${flag} must not be empty`)
    // A bad name is refused now, not after a download.
    formatOf(out)
    await refuseOverwriting(out)
    const corpus = await (from ? readFolder(from) : download(cacheDir))
    const scenarios = buildScenarios(corpus, seed)
    await writeScenarioFile(out, scenarios, describeBank(seed))
    console.log(printable(buildReport(corpus, scenarios, { out, seed })))
  })
