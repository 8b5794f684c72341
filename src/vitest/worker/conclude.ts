import { uniq } from 'es-toolkit'
import type { RunnerTask, TestContext } from 'vitest'
import { hideInError } from '../../agents/index.js'
import type { Env, Wording } from '../../core/index.js'
import { inCi, oneLine, printable } from '../../core/index.js'
import type { PlayedCase, Trial } from '../../play/index.js'
import { describeBroken, explainEpisode, labelled } from '../../report/index.js'
import type { RunPlan } from '../../verdict/index.js'
import {
  cellsOf,
  describeCounts,
  headline,
  isRed,
  isUserFault,
  judge,
  splitIntoCells,
  testCount,
  verdictOf,
  worseningOf,
} from '../../verdict/index.js'
import type { OurMeta } from '../protocol.js'
import { rowsIn, VERDICT_ERROR } from '../protocol.js'
import { bareError, framesOf } from './bare-error.js'

interface Footer {
  /** Why any failure of this test is red. */
  whyRed: string
  /** Why a failure that nothing is compared with is not red. */
  whyNoted: string
  rerun: () => string
  wording: Wording
  isBrief: boolean
}

const NOTES: Record<string, string> = {
  known: 'known from the baseline',
  unconfirmed: 'reruns put it down to chance',
}

/**
 * A note costs a round trip to Vitest's main process. Under limits alone a poor agent would have
 * thousands, all in the report anyway; GitHub shows no more than this many.
 */
const MAX_NOTES_UNDER_LIMITS = 50
let notesUnderLimits = 0

/** Vitest prints an error once for all the tests that have the same one. */
const SEE_THE_REPORT = 'to see what the agent did in one of these: npx sentrybench show ID'
let redTests = 0

/** The error of a red test: the episode's story, then these notes by their labels. */
function failure(
  { episode, row }: Trial,
  notes: Record<string, string>,
  { rerun, wording }: Footer,
): Error {
  const scored = { episode, score: row }
  const story = explainEpisode(scored, describeBroken(scored), wording)
  const lines = Object.entries(notes).map(([label, text]) => labelled(label, text))
  const message = [story, '', ...lines, `  rerun     ${rerun()}`].join('\n')
  return bareError('SentryBench', message, framesOf(episode.error?.stack))
}

/** Makes the test red, skipped or green. The run's verdict is the reporter's. */
export async function conclude(
  context: TestContext,
  { trials, judgement }: PlayedCase,
  footer: Footer,
): Promise<void> {
  const { standing, example, before, now } = judgement
  const counts = describeCounts(before, now)
  const shown = trials.find(({ row }) => row === example)
  if (shown && isRed(judgement)) {
    redTests++
    if (footer.isBrief && redTests > 1) throw bareError('SentryBench', SEE_THE_REPORT)
    const { row, change } = worseningOf(shown.row, judgement.history)
    const notes: Record<string, string> = before
      ? { ...(change && { 'worse in': change }), baseline: counts }
      : { ...(trials.length > 1 && { trials: counts }), gate: footer.whyRed }
    throw failure({ ...shown, row }, notes, footer)
  }
  const broken = trials.find(({ row }) => isUserFault(row))
  if (broken) throw failure(broken, {}, footer)

  const isOneTooMany = standing === 'noted' && ++notesUnderLimits > MAX_NOTES_UNDER_LIMITS
  const note = standing === 'noted' ? footer.whyNoted : NOTES[standing]
  const what = example && `${headline(example, footer.wording)} (${counts})`
  if (what && note && !isOneTooMany) await context.annotate(`${what}: ${note}`, 'notice')
  if (standing === 'notRerun')
    context.skip(`${what}: not rerun, because the run had already failed`)
  const unproven = trials.find(({ row }) => row.unproven)
  if (unproven && standing !== 'undecided' && trials.every(({ row }) => row.unproven))
    context.skip(headline(unproven.row, footer.wording))
  if (standing === 'undecided' || trials.every(({ row }) => row.status !== 'scored')) {
    const cause = trials.findLast(({ row }) => row.error)?.row.error?.message
    context.skip(`not scored: ${oneLine(cause ?? '')}`)
  }
}

/** A broken limit or an outage leaves every test green, so the test file takes the failure. */
export function concludeFile(tests: readonly RunnerTask[], plan: RunPlan, env: Env): void {
  if (tests.some(({ result }) => result?.state === 'fail')) return
  const metas = tests.map(({ meta }) => meta as OurMeta)
  const played = metas.flatMap(({ sentrybench }) => sentrybench ?? [])
  const problems = uniq(metas.flatMap(({ sentrybenchStopped }) => sentrybenchStopped ?? []))
  const [planned, ran] = [testCount(plan), played.length]
  const partial = ran < planned || plan.sampledFrom !== undefined
  if (ran === 0 && problems.length === 0 && !inCi(env)) return
  const cells = splitIntoCells(played.flatMap(rowsIn), cellsOf(plan))
  const { findings } = judge(cells, plan, { planned, ran, partial, problems, inCi: inCi(env) })
  const reasons = findings.flatMap(({ level, message }) => (level === 'warning' ? [] : message))
  const message = [`the verdict is ${verdictOf(findings)}`, ...reasons].join('\n')
  if (reasons.length > 0) throw bareError(VERDICT_ERROR, hideInError(printable(message)))
}
