import type { AgentTool } from '../../core/index.js'
import type { MessageFormat } from '../to-messages.js'
import type { ModelOptions } from './options.js'

interface ModelCall {
  id: string
  name: string
  /** An object, or JSON text that may be broken. */
  args: unknown
}

export interface ModelTurn {
  /** The assistant's turn as it came, thinking and unknown fields included, to be sent back. */
  items: unknown[]
  calls: ModelCall[]
  text: string
  /** The provider wants the turn back to carry on with it. */
  paused?: boolean
}

interface Conversation {
  model: string
  system: string
  items: unknown[]
  tools: AgentTool[]
}

/** One provider's format. The transport has already dealt with errors, filters and cut-off replies. */
export interface Wire {
  format: MessageFormat
  /** The variable from which this format's SDK reads more headers. */
  headersVariable: string
  body: (conversation: Conversation, options: ModelOptions) => Record<string, unknown>
  /** `usedIds` holds the ids of the episode's earlier calls. */
  read: (reply: unknown, usedIds: Set<string>) => ModelTurn
  /** After a 400: the history without what some servers refuse. Undefined when it has none of that. */
  mend?: (items: unknown[]) => unknown[] | undefined
  results: (results: { id: string; text: string }[]) => unknown[]
}
