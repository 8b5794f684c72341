import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { OUTPUT_FILES } from '../results/output.js'
import { PROJECT_NAME } from '../results/test-names.js'
import { JOB_VARIABLE, type Job } from '../run/job.js'
import { InputError } from '../util/errors.js'

function vitestScript(): string {
  try {
    return join(
      dirname(createRequire(import.meta.url).resolve('vitest/package.json')),
      'vitest.mjs',
    )
  } catch {
    throw new InputError('vitest is not installed; run: npm install --save-dev vitest')
  }
}

/** Runs the project in the user's own Vitest, which knows their config, and reads the results. */
export async function runInVitest<T>(
  job: Job,
  config: string | undefined,
  read: (folder: string) => Promise<T>,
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
    if (!existsSync(join(replyDir, OUTPUT_FILES.summary))) {
      throw new InputError(
        'the run gave no results; see above, and check that the Vitest config has the sentrybench() plugin',
      )
    }
    return await read(replyDir)
  } finally {
    await rm(replyDir, { recursive: true, force: true })
  }
}
