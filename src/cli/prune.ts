import { existsSync } from 'node:fs'
import { join } from 'node:path'
import {
  DEFAULT_OUTPUT_DIR,
  eventsOf,
  findUnused,
  InputError,
  plural,
  printable,
  readEpisodes,
  removeRecordings,
} from '../core/index.js'
import { doubtsOf } from '../verdict/index.js'
import { newCommand } from './command.js'
import { openRun } from './open-run.js'
import { forEachRun } from './packages.js'

async function prune(run: string, isDryRun = false): Promise<number> {
  const { summary } = await openRun(run)
  const { partial, plan } = summary
  const { trials, recordingsDir } = plan
  if (partial || doubtsOf(summary).length > 0) {
    throw new InputError(
      `the run in ${run} was ${partial ? 'partial' : 'inconclusive'}, so it does not show which recordings are unused; run the whole bank first`,
    )
  }
  const used = new Set<string>()
  for await (const { ledger } of readEpisodes(run)) {
    for (const { recording } of eventsOf(ledger, 'request')) if (recording) used.add(recording)
  }
  if (used.size === 0) {
    throw new InputError(
      `the run in ${run} used no recording at all; to delete them all, delete ${recordingsDir}`,
    )
  }
  // The path starts where the run did, which may not be here.
  if (![...used].every((name) => existsSync(join(recordingsDir, name)))) {
    throw new InputError(
      `${recordingsDir} lacks recordings that the run in ${run} used, so it may be another project's; run prune from the folder where that run was started`,
    )
  }
  const unused = await findUnused(recordingsDir, used, trials)
  if (isDryRun) for (const name of unused) console.log(printable(name))
  else await removeRecordings(recordingsDir, unused)
  const verb = isDryRun ? 'Would delete' : 'Deleted'
  const count = plural(unused.length, 'unused recording')
  console.log(printable(`${verb} ${count} in ${recordingsDir}; ${used.size} in use.`))
  return 0
}

export const command = newCommand('prune')
  .description(
    'Deletes the recordings that the last run did not use. That run must be whole and conclusive.',
  )
  .option('--run <DIR>', `the run's results (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--dry-run', 'list them, and delete nothing')
  .action(async ({ run, dryRun }) => {
    process.exitCode = await forEachRun(run, (folder) => prune(folder, dryRun))
  })
