import { rmSync } from 'node:fs'
import { EXIT_CODES } from '../gate/finding.js'
import { JOB_VARIABLE, type Order, orderSchema } from './protocol.js'

const CHECK_MS = 200

/** However the command is killed, its run must not go on spending. */
function exitWithCommand({ commandPid, replyDir }: Order): void {
  setInterval(() => {
    if (process.ppid === commandPid) return
    rmSync(replyDir, { recursive: true, force: true })
    process.exit(EXIT_CODES.inconclusive)
  }, CHECK_MS).unref()
}

/** What the command that started this Vitest wants done, if a command did. */
export function takeOrder(): Order | undefined {
  const given = process.env[JOB_VARIABLE]
  if (!given) return undefined
  const order = orderSchema.parse(JSON.parse(given))
  exitWithCommand(order)
  return order
}
