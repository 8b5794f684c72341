import { type TestContext, TestRunner } from 'vitest'
import type { BaselineJob, Planned } from '../../play/index.js'
import { type Case, caseName, casePlayer } from '../../play/index.js'
import type { RunPlan } from '../../verdict/index.js'
import { isUserFault, rerunCommands } from '../../verdict/index.js'
import type { OurMeta } from '../protocol.js'
import { conclude, concludeFile } from './conclude.js'
import { faultFrom, type Stage } from './stage.js'

function whyRed({ gate, reference }: RunPlan, id: string): string {
  if (gate.mustPass.includes(id)) return 'gate.mustPass names this scenario'
  return reference
    ? 'it is not in the baseline, so it must pass; to accept it: npx sentrybench baseline --accept'
    : "to accept today's failures and catch new ones: npx sentrybench baseline"
}

function whyNoted({ reference, recordsBaseline }: RunPlan): string {
  if (recordsBaseline) return 'the baseline records it'
  return reference ? 'the baseline lacks this agent or defense' : 'the limits decide the verdict'
}

/** Defines this test file's share of a run that ends in a verdict. `part` counts from 1. */
export function defineGatedTests(
  planned: Planned,
  stage: Stage,
  { job, part }: { job?: BaselineJob; part: number },
): void {
  const { pack, cases, plan } = planned
  const { parts, showsVerdict, isBrief } = stage.worker
  const own = cases.filter(({ index }) => index % parts === part - 1)
  const rerunCommand = rerunCommands(cases.map(caseName))
  const { file } = TestRunner.getCurrentSuite()
  // Vitest has marked the tests that -t or a tag leaves out by the time that the first one runs.
  const selected = (): Case[] => {
    const running = new Set(file.tasks.flatMap(({ name, mode }) => (mode === 'run' ? name : [])))
    return own.filter((each) => running.has(caseName(each)))
  }
  const playCase = casePlayer(planned, stage.pool, { job, parts, selected })

  async function runCase(each: Case, context: TestContext): Promise<void> {
    const played = await playCase(each)
    const { trials, judgement } = played
    const meta = context.task.meta as OurMeta
    meta.sentrybenchWithheld = faultFrom('withheld', trials)
    const hasNews = judgement.example ?? trials.find(({ row }) => isUserFault(row))
    if (meta.sentrybenchWithheld && !hasNews) context.skip('no recording')
    stage.keep(each, trials, context)
    await conclude(context, played, {
      whyRed: whyRed(plan, each.scenario.id),
      whyNoted: whyNoted(plan),
      wording: pack.wording,
      isBrief,
      rerun: () => rerunCommand(caseName(each)),
    })
  }

  stage.define(own, runCase, () => {
    if (showsVerdict) concludeFile(file.tasks, plan, stage.env)
  })
}
