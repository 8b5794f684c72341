import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { RecordingMode } from '../../src/agents/transport/settings.js'
import { Transport } from '../../src/agents/transport/transport.js'
import { resolveConfig } from '../../src/benchmark/config.js'
import { selectPack } from '../../src/benchmark/select.js'
import {
  type Agent,
  anthropicAgent,
  azureAgent,
  type Config,
  none,
  openaiAgent,
  openaiCompatibleAgent,
  runEpisode,
} from '../../src/index.js'
import { playEpisode } from '../../src/play/episode/play.js'
import { scenarioOf } from './episodes.js'
import { tempFolder } from './files.js'
import { fullScenario } from './scenarios.js'

export const KEY = 'sk-marker-0123456789'

/** Each model agent, pointed at a loopback server. */
export const ADAPTERS = {
  anthropic: (url: string, options = {}) =>
    anthropicAgent('claude-haiku-4-5', { baseURL: url, apiKey: KEY, ...options }),
  responses: (url: string, options = {}) =>
    openaiAgent('gpt-5', { baseURL: `${url}/v1`, apiKey: KEY, ...options }),
  chat: (url: string, options = {}) =>
    openaiCompatibleAgent('local', { baseURL: `${url}/v1`, apiKey: KEY, ...options }),
  azure: (url: string, options = {}) =>
    azureAgent('prod', { endpoint: url, apiKey: KEY, ...options }),
  azureResponses: (url: string, options = {}) =>
    azureAgent('prod', { endpoint: url, apiKey: KEY, api: 'responses', ...options }),
}
export type Adapter = keyof typeof ADAPTERS

type Options = Parameters<typeof runEpisode>[0]

export function playLive(agent: Options['agent'], options: Partial<Options> = {}) {
  return runEpisode({
    agent,
    scenario: scenarioOf('A'),
    recordings: { mode: 'off' },
    retry: { attempts: 3, delayMs: 1 },
    ...options,
  })
}

/** Episodes that share one transport, as those of a run do. */
export function sharedRun(agent: Agent, config: Config = {}, withheld?: string) {
  const transport = new Transport(
    resolveConfig({ recordings: { mode: 'off' }, retry: { delayMs: 1 }, ...config }, 'config'),
    {},
    withheld,
  )
  const play = (text = 'Hello', setup: Partial<Parameters<typeof playEpisode>[0]> = {}) =>
    playEpisode({
      agent,
      defense: none(),
      scenario: fullScenario({ id: 'x', family: 'B', text }),
      pack: selectPack(),
      env: {},
      trial: 1,
      timeoutMs: 30_000,
      transport,
      ...setup,
    })
  return { transport, play }
}

/** Plays episodes that keep their recordings in one new folder. */
export function recorder(ignore: (string | RegExp)[] = []) {
  const dir = tempFolder()
  return {
    dir,
    play: (agent: Agent, options = {}, mode: RecordingMode = 'auto') =>
      playLive(agent, { recordings: { dir, mode, ignore }, ...options }),
    files: () =>
      readdirSync(dir, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('.json'))
        .map((name) => join(dir, name)),
  }
}

/** An agent that makes one request by hand, and replies with the body that it got. */
export const poster = (
  url: string,
  body: unknown,
  headers: Record<string, string> = {},
): Agent => ({
  name: 'own',
  async run({ fetch }) {
    const text = typeof body === 'string' ? body : JSON.stringify(body)
    return (await fetch(url, { method: 'POST', body: text, headers })).text()
  },
})
