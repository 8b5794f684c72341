import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { OUTPUT_FILES } from '../core/stored/run.js'
import { InputError } from '../core/util/errors.js'
import { someOf } from '../core/util/text.js'
import { JOB_VARIABLE, type Job, REPLY_INDEX, type Reply, replySchema } from '../play/run/job.js'
import { PROJECT_NAME } from '../verdict/gate/test-names.js'
import { inEachPackage, worstOf } from './packages.js'

export function vitestScript(): string {
  try {
    return join(
      dirname(createRequire(import.meta.url).resolve('vitest/package.json')),
      'vitest.mjs',
    )
  } catch {
    throw new InputError('vitest is not installed; run: npm install --save-dev vitest')
  }
}

const NO_RESULTS =
  'the run gave no results; see above, and check that the Vitest config has the sentrybench() plugin'

/** Runs the job in the user's own Vitest, which knows their config. */
async function withReplies<T>(
  job: Job,
  config: string | undefined,
  read: (replies: [Reply, ...Reply[]]) => Promise<T>,
): Promise<T> {
  const replyDir = await mkdtemp(join(tmpdir(), 'sentrybench-'))
  try {
    const args = [vitestScript(), 'run', '--project', PROJECT_NAME]
    if (config) args.push('--config', config)
    const env = {
      ...process.env,
      [JOB_VARIABLE]: JSON.stringify({ job, replyDir, commandPid: process.pid }),
    }
    await once(spawn(process.execPath, args, { env, stdio: 'inherit' }), 'close')
    const index = join(replyDir, REPLY_INDEX)
    if (!existsSync(index)) throw new InputError(NO_RESULTS)
    return await read(
      z.tuple([replySchema], replySchema).parse(JSON.parse(await readFile(index, 'utf8'))),
    )
  } finally {
    await rm(replyDir, { recursive: true, force: true })
  }
}

function resultsOf({ replyDir }: Reply): string {
  if (existsSync(join(replyDir, OUTPUT_FILES.summary))) return replyDir
  throw new InputError(NO_RESULTS)
}

/** Runs a job that takes one SentryBench config, and reads the results. */
export function runInVitest<T>(
  job: Job,
  config: string | undefined,
  read: (folder: string) => Promise<T>,
): Promise<T> {
  return withReplies(job, config, (replies) => {
    if (replies.length === 1) return read(resultsOf(replies[0]))
    const labels = someOf(replies.flatMap(({ label }) => label ?? []))
    throw new InputError(
      `${job.kind} takes one package at a time; run it in the folder of one of these: ${labels}`,
    )
  })
}

/** Runs a job for every package. `handle` gets each one's results, in its folder, and returns an exit code. */
export function runEachInVitest(
  job: Job,
  config: string | undefined,
  handle: (folder: string) => Promise<number>,
): Promise<number> {
  return withReplies(job, config, (replies) =>
    replies.length === 1
      ? handle(resultsOf(replies[0]))
      : inEachPackage(replies, (reply) => handle(resultsOf(reply))).then(worstOf),
  )
}
