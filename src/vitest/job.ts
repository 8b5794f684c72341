import { rmSync } from 'node:fs'
import { EXIT_CODES } from '../results/gate/finding.js'
import { JOB_VARIABLE, type JobRequest, jobRequestSchema } from '../run/job.js'
import type { Env } from '../util/validate.js'

const CHECK_MS = 200

/** Exits when the command that started this run is killed, so that the run stops spending. */
function exitWithCommand({ commandPid, replyDir }: JobRequest): void {
  setInterval(() => {
    if (process.ppid === commandPid) return
    rmSync(replyDir, { recursive: true, force: true })
    process.exit(EXIT_CODES.inconclusive)
  }, CHECK_MS).unref()
}

/** What the command that started this Vitest wants done, if a command did. */
export function readJobRequest(env: Env): JobRequest | undefined {
  const given = env[JOB_VARIABLE]
  if (!given) return undefined
  const request = jobRequestSchema.parse(JSON.parse(given))
  exitWithCommand(request)
  return request
}
