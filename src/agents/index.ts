// Reaching an agent: a model, a framework, or a program in another language.
// Every model request is sent, retried, recorded and replayed here.

export { commandAgent } from './command.js'
export {
  type Agent,
  type AgentCall,
  type AgentContext,
  agentSchema,
  ContentFilteredError,
  defineAgent,
  isContentFiltered,
} from './define.js'
export { recordHandoff } from './frameworks/handoff.js'
export { importTools } from './frameworks/import-tools.js'
export { parsedOrText } from './frameworks/text.js'
export { wrapTools } from './frameworks/wrap-tools.js'
export { isFetchMocked } from './global-fetch.js'
export { httpAgent } from './http.js'
export { anthropicAgent, azureAgent, openaiAgent, openaiCompatibleAgent } from './providers.js'
export {
  type EpisodeAnswer,
  type EpisodeRuntime,
  ignoringGlobalFetch,
  outsideEpisode,
  type RunningEpisode,
  withRuntime,
} from './runtime.js'
export { toMessages } from './to-messages.js'
export { NO_TRACING } from './tracing.js'
export { TransportError, USE_FETCH } from './transport/error.js'
export { isSecretField } from './transport/find-secrets.js'
export { type FetchInput, toResponse } from './transport/reply.js'
export { type FetchOptions, type OutgoingRequest, readRequest } from './transport/request.js'
export {
  hideInError,
  hideInOutput,
  redactStream,
  rememberSource,
  rememberVariables,
  Secrets,
} from './transport/secrets.js'
export { REJECTED } from './transport/send.js'
export { modeFromEnv, type TransportConfig, transportShape } from './transport/settings.js'
export { type Exchange, Transport } from './transport/transport.js'
export { watchGlobalFetch } from './watch-requests.js'
