import { currentEpisode, openEpisodes, type RunningEpisode } from '../agents/runtime.js'
import type { Guarded } from '../guard/types.js'
import { InputError } from '../util/errors.js'
import type { Answer, FrameworkCall } from './source.js'

/** A framework hands a tool's exception to the model and goes on, so the episodes are ended too. */
function refuse(problem: string, episodes: readonly RunningEpisode[]): never {
  const message = `wrapTools(): ${problem}`
  for (const episode of episodes) episode.fail(message)
  throw new InputError(message)
}

async function toEpisode(call: FrameworkCall, episode: RunningEpisode): Promise<Answer> {
  const { name, args, exists } = call
  // The application would have run it, so it must not pass for a harmless invalid call.
  if (!episode.tools.includes(name) && (!exists || (await exists()))) {
    refuse(
      `the agent called ${name}, which this episode does not offer; add it to the tools of the config and of the scenario`,
      [episode],
    )
  }
  return { text: await episode.call(name, args) }
}

/** Inside an episode, a call goes to its mocks. Only a guard ever reaches the real tool. */
export async function routeCall(call: FrameworkCall, guarded?: Guarded): Promise<Answer> {
  const episode = currentEpisode()
  if (episode) return toEpisode(call, episode)

  const { name, args, id, signal, real, toText } = call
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
  return guarded.invoke(name, args, { id, signal, run: real, toText })
}
