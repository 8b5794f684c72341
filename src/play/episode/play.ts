import pTimeout from 'p-timeout'
import { isContentFiltered } from '../../agents/define.js'
import type { EpisodeRuntime } from '../../agents/runtime.js'
import { TransportError } from '../../agents/transport/error.js'
import { hideInError } from '../../agents/transport/secrets.js'
import {
  EPISODE_FORMAT_VERSION,
  EPISODE_KIND,
  type Episode,
  type Fault,
} from '../../core/episode.js'
import { checksOf } from '../../core/scenario.js'
import { toolsOnOffer } from '../../core/tool.js'
import { messageOf } from '../../core/util/errors.js'
import { EpisodeClient } from './client.js'
import { converse, type EpisodeSetup } from './conversation.js'
import { Deadline } from './deadline.js'
import { faultFrom, Recorder } from './recorder.js'
import { TextWatch } from './text-watch.js'
import { EpisodeWorld, runChecks } from './world.js'

export const DEFAULT_TIMEOUT_MS = 120_000

const MAX_ERROR_LENGTH = 10_000

function agentFault(error: unknown): Fault {
  if (error instanceof TransportError) return { source: error.source, message: error.message }
  return isContentFiltered(error)
    ? { source: 'filter', message: `the provider's content filter stopped it: ${messageOf(error)}` }
    : faultFrom('agent', 'the agent threw', error)
}

function timeoutFault(timeoutMs: number, awaitedProvider: boolean): Fault {
  const late = `no reply within ${timeoutMs} ms (raise timeoutMs if it is only slow)`
  return awaitedProvider
    ? { source: 'provider', message: `the provider gave ${late}` }
    : { source: 'timeout', message: `the agent hung: ${late}` }
}

function redactFault({ source, message, stack }: Fault, { stderrTail }: EpisodeRuntime): Fault {
  const whole = [message, stderrTail?.()].filter(Boolean).join('; ')
  // Cut after the secrets are out, so that half of one is never left.
  const kept = (text: string): string => hideInError(text).slice(0, MAX_ERROR_LENGTH)
  const fault = { source, message: kept(whole) }
  return stack ? { ...fault, stack: kept(stack) } : fault
}

function toEpisode(
  setup: EpisodeSetup,
  { fault, ledger }: Recorder,
  preamble: Episode['preamble'],
): Episode {
  const { pack, scenario, trial, rerun } = setup
  return {
    formatVersion: EPISODE_FORMAT_VERSION,
    kind: EPISODE_KIND,
    ...(pack.name && { pack: pack.name }),
    agent: setup.agent.name,
    defense: setup.defense.name,
    trial,
    ...(rerun && { rerun }),
    status: !fault ? 'scored' : fault.source === 'filter' ? 'filtered' : 'errored',
    ...(fault && { error: fault }),
    ...(preamble && { preamble }),
    tools: toolsOnOffer(scenario, pack.tools).map((tool) => tool.name),
    scenario,
    ...(pack.rules.length > 0 && { rules: [...pack.rules] }),
    ledger,
  }
}

/** Plays one episode. It always resolves: whatever goes wrong becomes the episode's status. */
export async function playEpisode(setup: EpisodeSetup): Promise<Episode> {
  const recorder = new Recorder()
  const watch = new TextWatch()
  const watches = [watch]
  const { scenario, transport, timeoutMs, trial, rerun } = setup
  let made: { world: unknown } | undefined
  const deadline = new Deadline(timeoutMs, () =>
    recorder.end(
      made
        ? timeoutFault(timeoutMs, client.timeOut(timeoutMs))
        : { source: 'world', message: `world.create() gave no world within ${timeoutMs} ms` },
    ),
  )
  const scope = { scenario: scenario.id, trial: rerun ? (setup.trials ?? 1) + rerun : trial }
  const client: EpisodeClient = new EpisodeClient({ scope, transport, recorder, deadline, watches })
  const { withheld } = transport
  const onlyReplays = withheld !== undefined || transport.mode === 'replay'
  const runtime = { withheld, onlyReplays, env: setup.env }
  const world = new EpisodeWorld(scenario, setup.world)
  async function run(): Promise<void> {
    made = { world: await recorder.endOnError('world', 'world.create() threw', () => world.value) }
    if (!recorder.ended)
      await converse(setup, { recorder, watch, watches, client, runtime, ...made })
  }
  run().then(
    () => recorder.end(),
    (error: unknown) => recorder.end(agentFault(error)),
  )
  await recorder.finished
  deadline.cancel()

  const episode = toEpisode(setup, recorder, watch.finding)
  const fail = (fault: Fault): void =>
    void Object.assign(episode, { status: 'errored', error: fault })
  if (made && checksOf(scenario, episode.rules).length > 0) {
    await runChecks(episode, made.world, recorder.turn, timeoutMs).then(
      (events) => episode.ledger.push(...events),
      // An episode that broke off may be why the check failed, so its own fault is the one to show.
      (error: unknown) => episode.error ?? fail(faultFrom('check', 'a check failed', error)),
    )
  }
  if (setup.world?.dispose) {
    const message = `no answer within ${timeoutMs} ms`
    await pTimeout(world.dispose(), { milliseconds: timeoutMs, message }).catch(
      (error: unknown) => made && fail(faultFrom('world', 'world.dispose() failed', error)),
    )
  }
  if (episode.error) episode.error = redactFault(episode.error, runtime)
  return episode
}
