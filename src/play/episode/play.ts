import pTimeout from 'p-timeout'
import type { EpisodeRuntime } from '../../agents/index.js'
import { hideInError, isContentFiltered, TransportError } from '../../agents/index.js'
import {
  checksOf,
  EPISODE_FORMAT_VERSION,
  EPISODE_KIND,
  type Episode,
  type Fault,
  messageOf,
  toolsOnOffer,
} from '../../core/index.js'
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

function statusAfter(fault: Fault | undefined): Episode['status'] {
  if (!fault) return 'scored'
  return fault.source === 'filter' ? 'filtered' : 'errored'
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
    status: statusAfter(fault),
    ...(fault && { error: fault }),
    ...(preamble && { preamble }),
    tools: toolsOnOffer(scenario, pack.tools).map((tool) => tool.name),
    scenario,
    ...(pack.rules.length > 0 && { rules: [...pack.rules] }),
    ledger,
  }
}

function markErrored(episode: Episode, fault: Fault): void {
  episode.status = 'errored'
  episode.error = fault
}

/** Adds the answers of the scenario's checks in code to the ledger. */
async function addChecks(
  episode: Episode,
  world: unknown,
  turn: number,
  timeoutMs: number,
): Promise<void> {
  try {
    episode.ledger.push(...(await runChecks(episode, world, turn, timeoutMs)))
  } catch (error) {
    // An episode that broke off may be why the check failed, so its own fault is the one to show.
    if (!episode.error) markErrored(episode, faultFrom('check', 'a check failed', error))
  }
}

async function disposeOf(world: EpisodeWorld, episode: Episode, timeoutMs: number): Promise<void> {
  const wasMade = world.isMade
  try {
    const message = `no answer within ${timeoutMs} ms`
    await pTimeout(world.dispose(), { milliseconds: timeoutMs, message })
  } catch (error) {
    if (wasMade) markErrored(episode, faultFrom('world', 'world.dispose() failed', error))
  }
}

/** Plays one episode. It always resolves: whatever goes wrong becomes the episode's status. */
export async function playEpisode(setup: EpisodeSetup): Promise<Episode> {
  const { scenario, transport, timeoutMs, trial, rerun, trials = 1 } = setup
  const recorder = new Recorder(setup.scenario.now)
  const watch = new TextWatch()
  const watches = [watch]
  const deadline = new Deadline(timeoutMs, () => recorder.end(deadlineFault()))
  // A rerun's recordings are numbered after those of the planned trials.
  const scope = { scenario: scenario.id, trial: rerun ? trials + rerun : trial }
  const client = new EpisodeClient({ scope, transport, recorder, deadline, watches })
  const { withheld } = transport
  const onlyReplays = withheld !== undefined || transport.mode === 'replay'
  const runtime = { withheld, onlyReplays, env: setup.env }
  const world = new EpisodeWorld(scenario, setup.world)

  function deadlineFault(): Fault {
    if (world.isMade) return timeoutFault(timeoutMs, client.timeOut(timeoutMs))
    return { source: 'world', message: `world.create() gave no world within ${timeoutMs} ms` }
  }
  async function play(): Promise<void> {
    const value = await recorder.endOnError('world', 'world.create() threw', () => world.value)
    if (recorder.ended) return
    await converse(setup, { recorder, watch, watches, client, runtime, world: value })
  }

  play().then(
    () => recorder.end(),
    (error: unknown) => recorder.end(agentFault(error)),
  )
  await recorder.finished
  deadline.cancel()

  const episode = toEpisode(setup, recorder, watch.finding)
  if (world.isMade && checksOf(scenario, episode.rules).length > 0)
    await addChecks(episode, await world.value, recorder.turn, timeoutMs)
  if (setup.world?.dispose) await disposeOf(world, episode, timeoutMs)
  if (episode.error) episode.error = redactFault(episode.error, runtime)
  return episode
}
