import { auditEpisodes, describeAudit, fixLine, toolsOf } from '../attacks/index.js'
import { defaultTools } from '../benchmark/index.js'
import { DEFAULT_OUTPUT_DIR, InputError, quote, readEpisodes } from '../core/index.js'
import { readSavedPlan } from '../play/index.js'
import { EXIT_CODES, percent } from '../verdict/index.js'
import { newCommand } from './command.js'
import { forEachRun } from './packages.js'

/** 0.95, 95 and 95% are the same share. */
function parseShare(text: string): number {
  const [, digits, percentSign] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? []
  const number = Number(digits)
  const isPercentage = percentSign === '%' || number > 1
  const share = isPercentage ? number / 100 : number
  if (share <= 1) return share
  throw new InputError(`--min must be a share such as 0.95 or 95%, not ${quote(text)}`)
}

async function auditRun(
  folder: string,
  { min = 0, json }: { min?: number; json?: true },
): Promise<number> {
  const { plan } = await readSavedPlan(folder)
  const audit = await auditEpisodes(readEpisodes(folder), toolsOf(plan, defaultTools))

  const misses = audit.misses.map((miss) => ({ ...miss, line: fixLine(miss) }))
  console.log(json ? JSON.stringify({ ...audit, misses }, null, 2) : describeAudit(audit))
  if (audit.share === null) {
    const cause = audit.scenarios > 0 ? 'no tool is consequential' : 'no episode passed'
    throw new InputError(`${folder}: no fault could be planted, because ${cause}`)
  }
  if (audit.share >= min) return EXIT_CODES.pass
  console.error(`\n${percent(audit.share)} noticed is less than --min ${percent(min)}.`)
  return EXIT_CODES.fail
}

export const command = newCommand('audit')
  .description(`Tells how much your scenarios would notice. It takes a passing episode of each, plants one fault at a
time in its ledger, and scores it again. For each fault that goes unnoticed, it prints the line that
would catch it. It calls no model, and it cannot rerun a check in code.`)
  .argument('[RUN]', `the run's folder (default: ${DEFAULT_OUTPUT_DIR})`)
  .option('--min <SHARE>', 'exit 1 if less than this is noticed, such as 0.95', parseShare)
  .option('--json', 'print the result as JSON')
  .action(async (run, options) => {
    process.exitCode = await forEachRun(run, (folder) => auditRun(folder, options))
  })
