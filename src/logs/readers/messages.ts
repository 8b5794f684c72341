import { isNil } from 'es-toolkit'
import { ZodError } from 'zod'
import { isRecord, messageOf, quote } from '../../core/index.js'
import { readAiSdkPart } from './ai-sdk.js'
import { readAnthropicBlock } from './anthropic.js'
import type { Conversation } from './builder.js'
import { LedgerBuilder, textOfContent } from './builder.js'
import { readChat } from './chat.js'
import { readGenAiPart } from './gen-ai.js'
import { readLangChain } from './langchain.js'
import { readResponsesItem } from './responses.js'

// Each message goes to the reader that knows its shape, so a file may mix formats.

const PART_READERS = [readAnthropicBlock, readAiSdkPart, readGenAiPart]
const ROLES = ['system', 'developer', 'user', 'assistant', 'tool', 'function']
/** These hold no call, and no words to or from the user. Anything else that is unknown might. */
const IGNORED =
  /reasoning|thinking|image|audio|file|document|source|blob|uri|step-start|compaction|^data-|list_tools/

const unknownPart = ({ type, ...rest }: Record<string, unknown>): string =>
  `it holds ${quote(type ?? Object.keys(rest).join(', '))}, which is in no format that is read`

function readContent(role: string, content: unknown, ledger: LedgerBuilder): void {
  if (!Array.isArray(content))
    return isNil(content) ? undefined : ledger.say(role, textOfContent(content))
  const texts: string[] = []
  const flush = (): unknown => texts.length > 0 && ledger.say(role, texts.splice(0).join('\n'))
  for (const given of content) {
    const part = isRecord(given) ? given : { text: given as unknown }
    if (IGNORED.test(String(part.type))) {
      // A message that holds only a picture is still the user's latest.
      if (role === 'user' && texts.length === 0 && given === content.at(-1)) texts.push('')
      continue
    }
    const text = part.text ?? part.refusal ?? (part.type === 'text' && part.content)
    if (typeof text === 'string') {
      texts.push(text)
      continue
    }
    flush()
    if (!PART_READERS.some((read) => read(part, ledger, role)))
      ledger.problems.push(unknownPart(part))
  }
  flush()
}

function readMessage(given: unknown, ledger: LedgerBuilder): void {
  const message = isRecord(given) ? given : { type: typeof given }
  const role = typeof message.role === 'string' ? message.role : ''
  if (ROLES.includes(role)) {
    if (
      (role === 'tool' || role === 'function') &&
      !message.parts &&
      readChat(message, ledger, role)
    )
      return
    readContent(role, message.parts ?? message.content ?? message.refusal, ledger)
    if (role === 'assistant') readChat(message, ledger, role)
  } else if (!readResponsesItem(message, ledger, role) && !IGNORED.test(String(message.type))) {
    const isRead = readLangChain(message, ledger, (own, content) =>
      readContent(own, content, ledger),
    )
    if (!isRead)
      ledger.problems.push(role ? `it has the unknown role ${quote(role)}` : unknownPart(message))
  }
}

/** A message that cannot be read is reported, and the others are still read. */
export function readMessages(messages: readonly unknown[], system?: unknown): LedgerBuilder {
  const ledger = new LedgerBuilder()
  readContent('system', system, ledger)
  messages.forEach((message, index) => {
    try {
      readMessage(message, ledger)
    } catch (error) {
      const [issue] = error instanceof ZodError ? error.issues : []
      ledger.problems.push(
        `message ${index + 1} cannot be read (${issue ? `${issue.path.join('.')}: ${issue.message}` : messageOf(error)})`,
      )
    }
  })
  return ledger
}

const messagesIn = (value: unknown): unknown => (isRecord(value) ? value.messages : value)

/** A list of messages, or an object with `messages`. */
export const isConversation = (value: unknown): boolean => Array.isArray(messagesIn(value))

export function readConversation(value: unknown, place: string): Conversation {
  const { id, system, instructions } = isRecord(value) ? value : {}
  const name = typeof id === 'string' || typeof id === 'number' ? String(id) : place
  if (isConversation(value))
    return {
      name,
      place,
      ...readMessages(messagesIn(value) as unknown[], system ?? instructions).finish(),
    }
  return {
    name,
    place,
    ledger: [],
    problems: ['it is not a list of messages, an object with messages, or an OTLP trace'],
  }
}
