import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { writeAtomic } from '../core/index.js'
import {
  isBatchJob,
  type JobRequest,
  jobRequestSchema,
  REPLY_INDEX,
  type Reply,
} from '../play/index.js'
import { EXIT_CODES } from '../verdict/index.js'
import type { Bench } from './layout.js'

const CHECK_MS = 200

/** Exits when the command that started this run is killed, so that the run stops spending. */
function exitWithCommand({ commandPid, replyDir }: JobRequest): void {
  setInterval(() => {
    if (process.ppid === commandPid) return
    rmSync(replyDir, { recursive: true, force: true })
    process.exit(EXIT_CODES.inconclusive)
  }, CHECK_MS).unref()
}

/** Reads what the command that started this Vitest wants done, and tells it where each project will reply. */
export function acceptJob(
  given: string,
  benches: readonly Bench[],
): { request: JobRequest; replyDirs: string[] } {
  const request = jobRequestSchema.parse(JSON.parse(given))
  exitWithCommand(request)
  const replies = benches.map(
    ({ label, folder }, index): Reply => ({
      replyDir: join(request.replyDir, String(index)),
      ...(label && { label, folder }),
    }),
  )
  writeAtomic(join(request.replyDir, REPLY_INDEX), JSON.stringify(replies), { flush: false })
  // The other commands write one file, so they take one package. The command says so.
  if (replies.length > 1 && isBatchJob(request.job)) process.exit(EXIT_CODES.inconclusive)
  return { request, replyDirs: replies.map(({ replyDir }) => replyDir) }
}
