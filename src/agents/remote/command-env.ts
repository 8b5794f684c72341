import type { Env } from '../../core/index.js'
import type { EpisodeRuntime } from '../runtime.js'
import { LOOPBACK } from './loopback.js'
import type { Models } from './model-proxy.js'

/** Too short to be redacted, so a provider's "incorrect API key: unset" explains itself. */
const PLACEHOLDER_KEY = 'unset'

/** Finds `OPENAI` in `OPENAI_BASE_URL`, `AZURE_OPENAI` in `AZURE_OPENAI_ENDPOINT`, and so on. */
const URL_VARIABLE = /^(?:GOOGLE_(?=GEMINI))?(.+?)(?:_API)?_(?:BASE_URL|BASE|ENDPOINT|URL|HOST)$/

/**
 * Most SDKs refuse to start without a key, though a replay needs none. A run that may only replay
 * hides the real key too, so that a client which misses the loopback URL cannot spend with it.
 */
function placeholderKeys(urlVariable: string, env: Env, onlyReplays: boolean): [string, string][] {
  const provider = URL_VARIABLE.exec(urlVariable)?.[1]
  if (!provider) return []
  const apiKey = `${provider}_API_KEY`
  const given = [apiKey, `${provider}_AUTH_TOKEN`, `${provider}_AD_TOKEN`].filter((name) =>
    env[name]?.trim(),
  )
  const replaced = given.length === 0 ? [apiKey] : onlyReplays ? given : []
  return replaced.map((name) => [name, PLACEHOLDER_KEY])
}

/** Python would otherwise send a loopback URL, with its token, to `HTTP_PROXY`. */
function withLoopback(noProxy: string | undefined): string {
  return noProxy?.trim() === '*' ? '*' : [noProxy, LOOPBACK].filter(Boolean).join(',')
}

/** The environment of a command: the user's own, and what it needs to reach this episode. */
export function commandEnv(
  env: Env,
  modelUrls: Models,
  { withheld, onlyReplays = withheld !== undefined }: EpisodeRuntime,
): Env {
  const keys = Object.keys(modelUrls).flatMap((name) => placeholderKeys(name, env, onlyReplays))
  return {
    // We read its output as UTF-8, and on Windows Python would write the local code page.
    PYTHONIOENCODING: 'utf-8',
    ...env,
    NO_PROXY: withLoopback(env.NO_PROXY || env.no_proxy),
    no_proxy: withLoopback(env.no_proxy || env.NO_PROXY),
    ...Object.fromEntries(keys),
    ...modelUrls,
  }
}
