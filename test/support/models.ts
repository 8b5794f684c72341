import {
  anthropicAgent,
  azureAgent,
  openaiAgent,
  openaiCompatibleAgent,
  runEpisode,
} from '../../src/index.js'
import { scenarioOf } from './episodes.js'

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
