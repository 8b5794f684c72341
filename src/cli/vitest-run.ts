import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { InputError, OUTPUT_FILES, someOf } from '../core/index.js'
import {
  BATCH_FILE,
  type BaselineJob,
  type BatchJob,
  JOB_VARIABLE,
  type Job,
  type PlayedBatch,
  REPLY_INDEX,
  type Reply,
  readBatch,
  replySchema,
} from '../play/index.js'
import { PROJECT_NAME } from '../verdict/index.js'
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

/** The folder of a reply, once its last file is there. */
function resultsOf({ replyDir }: Reply, lastFile: string): string {
  if (existsSync(join(replyDir, lastFile))) return replyDir
  throw new InputError(NO_RESULTS)
}

/** Plays a batch, which takes one SentryBench config. `read` gets it, and the folder of its episodes. */
export function playBatch<T>(
  job: BatchJob,
  config: string | undefined,
  read: (batch: PlayedBatch, folder: string) => T | Promise<T>,
): Promise<T> {
  return withReplies(job, config, async (replies) => {
    if (replies.length === 1) {
      const folder = resultsOf(replies[0], BATCH_FILE)
      return read(await readBatch(folder), folder)
    }
    const labels = someOf(replies.flatMap(({ label }) => label ?? []))
    throw new InputError(
      `${job.kind} takes one package at a time; run it in the folder of one of these: ${labels}`,
    )
  })
}

/** Plays a baseline's run in every package. `handle` gets each one's results, and returns an exit code. */
export function playBaselineRuns(
  job: BaselineJob,
  config: string | undefined,
  handle: (folder: string) => Promise<number>,
): Promise<number> {
  const handleReply = (reply: Reply): Promise<number> =>
    handle(resultsOf(reply, OUTPUT_FILES.summary))
  return withReplies(job, config, (replies) =>
    replies.length === 1
      ? handleReply(replies[0])
      : inEachPackage(replies, handleReply).then(worstOf),
  )
}
