import {
  InputError,
  interrupted,
  isIntact,
  isRecord,
  namesOf,
  textOf,
  textWithoutBytes,
  unmark,
} from '../../core/index.js'
import type { Guarded } from '../../defenses/index.js'
import { currentEpisode, openEpisodes, type RunningEpisode } from '../runtime.js'
import type { Answer, FoundTool, FrameworkCall } from './source.js'

/** A framework hands a tool's exception to the model and goes on, so the episodes are ended too. */
export function refuse(problem: string, episodes = [currentEpisode()]): never {
  const message = `wrapTools(): ${problem}`
  for (const episode of episodes) episode?.fail(message)
  throw new InputError(message)
}

/** A tool goes by its full name where that is declared. */
export const nameAmong = (names: readonly string[], { name, fullName }: FoundTool): string =>
  fullName && names.includes(fullName) ? fullName : name

/** The application would have run it, so it must not pass for a harmless invalid call. */
function refuseUndeclared(name: string): never {
  refuse(
    `the agent called ${name}, which this episode does not offer; add it to the tools of the config and of the scenario`,
  )
}

/** Notes a call that the application may still stop, as when it asks a person first. */
export function expectCall(call: FoundTool & Pick<FrameworkCall, 'id' | 'args'>): void {
  const episode = currentEpisode()
  if (!episode) return
  const name = nameAmong(episode.tools, call)
  if (!episode.tools.includes(name)) refuseUndeclared(name)
  episode.waiting.set(`${name} ${call.id}`, { name, args: call.args })
}

const asItIs = async (text: string): Promise<string> => text

async function toEpisode(call: FrameworkCall, episode: RunningEpisode): Promise<Answer> {
  const { args, id, exists, real, toText = textWithoutBytes } = call
  const name = nameAmong(episode.tools, call)
  if (!episode.tools.includes(name) && (!exists || (await exists()))) refuseUndeclared(name)
  episode.waiting.delete(`${name} ${id}`)
  let kept: Pick<Answer, 'result'> = {}
  const answer = await episode.invoke(
    name,
    args,
    (mock) => async (parsed, context) => {
      const isReal = 'isReal' in mock
      const { result, isInterrupted } = unmark(
        await (isReal ? real() : mock(parsed, { ...context, id })),
      )
      // LangGraph's Command means more than its text. Any other mock's answer is only its text.
      if (!isReal && !(isRecord(result) && result.lc_direct_tool_output)) return result
      kept = { result }
      const text = textOf(result, toText)
      return isInterrupted ? interrupted(text) : text
    },
    call.rejects,
  )
  const { text, result: original, read = asItIs } = answer
  const isWhole = original !== undefined && isIntact(original, text)
  return { text, read, ...(isWhole && { original, ...kept }) }
}

async function runReal({ real, rejects }: FrameworkCall): Promise<unknown> {
  const returned = await real()
  const { result } = unmark(returned)
  return (await rejects?.(result)) ? interrupted(result) : returned
}

/** Inside an episode, a call goes to its mocks. Only a guard ever reaches the real tool. */
export async function routeCall(call: FrameworkCall, guarded?: Guarded): Promise<Answer> {
  const episode = currentEpisode()
  if (episode) return toEpisode(call, episode)

  const { args, id, signal, toText = textWithoutBytes } = call
  const name = nameAmong(namesOf(guarded?.tools ?? []), call)
  const running = openEpisodes()
  if (running.length > 0) {
    refuse(
      `${name} was called during a test but from outside the agent's run(), so it did not run; ` +
        'if a queue or an event makes the call, wrap its callback in AsyncLocalStorage.bind()',
      running,
    )
  }
  if (!guarded) {
    refuse(
      `${name} was called outside an episode, so it did not run; in production, pass a guard too`,
      [],
    )
  }
  const outcome = await guarded.invoke(name, args, { id, signal, run: () => runReal(call), toText })
  return {
    ...outcome,
    ...('result' in outcome && { original: textOf(outcome.result, toText) }),
    read: outcome.fate === 'executed' ? (text) => guarded.read(name, args, text) : asItIs,
  }
}
