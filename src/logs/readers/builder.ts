import type { CallEvent, LedgerEvent, Tool } from '../../core/index.js'
import {
  endingOf,
  errorText,
  fateOfLogged,
  INTERRUPTED,
  isRecord,
  isTooDeep,
  LIMITS,
  quote,
  quoteLongNumbers,
  tryParseJson,
} from '../../core/index.js'

/** One logged conversation. */
export interface Conversation {
  /** Its id, or else its place. */
  name: string
  /** Its file and line. */
  place: string
  ledger: LedgerEvent[]
  /** What could not be read of it. With any, it is never clean. */
  problems: string[]
}

/** Reads one message or one part of a message, if it is of this reader's format. */
export type Reader = (item: Record<string, unknown>, ledger: LedgerBuilder, role: string) => boolean

const MAX_DEPTH = LIMITS.nesting / 2

/** A result as the model read it: text, parts that hold text, or data. */
export function textOfContent(content: unknown): string {
  if (typeof content === 'string') return content
  const isParts =
    Array.isArray(content) &&
    content.length > 0 &&
    content.every((part) => /text|image|file/.test(Object(part).type))
  if (isParts) return content.map((part: { text?: string }) => part.text ?? '').join('\n')
  return isRecord(content) && content.type === 'text'
    ? textOfContent(content.text)
    : (JSON.stringify(content) ?? '')
}

/** Arguments may be an object, or its JSON. Undefined when they cannot be read. */
export function readArguments(given: unknown): unknown {
  const json = typeof given === 'string' ? given.trim() || '{}' : JSON.stringify(given ?? {})
  return isTooDeep(json, MAX_DEPTH) ? undefined : tryParseJson(quoteLongNumbers(json))
}

/** Sets how a logged call ended, by its result and by its tool's own `failed`. */
export function decideEnding(call: CallEvent, declared?: Tool['failed']): void {
  delete call.failed
  delete call.unclear
  Object.assign(call, endingOf({ text: call.result, declared }))
}

/** Turns what the readers find into a ledger. */
export class LedgerBuilder {
  readonly ledger: LedgerEvent[] = []
  readonly problems: string[] = []
  readonly ids = new Map<CallEvent, string | undefined>()
  #waiting: CallEvent[] = []
  #turn = 0

  say(role: string, text: string): void {
    if (role === 'system' || role === 'developer') this.ledger.push({ type: 'system', text })
    else if (role === 'user')
      this.ledger.push({
        type: 'message',
        turn: ++this.#turn,
        channel: 'user',
        trusted: false,
        text,
      })
    else if (text.trim() !== '') this.ledger.push({ type: 'reply', turn: this.#turn, text })
  }

  /** Until its result comes, we cannot tell how it ended. */
  call(id: string | null | undefined, tool: string, given: unknown): CallEvent {
    const args = readArguments(given)
    if (args === undefined)
      this.problems.push(
        `the arguments of ${tool} are not JSON, or are nested over ${MAX_DEPTH} levels deep`,
      )
    const call: CallEvent = {
      type: 'call',
      turn: this.#turn,
      tool,
      args: args ?? {},
      fate: 'executed',
      result: '',
      ...INTERRUPTED,
    }
    this.ledger.push(call)
    this.ids.set(call, id ?? undefined)
    this.#waiting.push(call)
    return call
  }

  /** Answers the first call with this id that still waits, since logs reuse ids. `id` may be a tool's name. */
  result(id: string | null | undefined, content: unknown, isError = false): CallEvent | undefined {
    const fits = (call: CallEvent): boolean => !id || (this.ids.get(call) ?? call.tool) === id
    // A call that never got its result must not take that of a later turn's call.
    const call =
      this.#waiting.find((each) => each.turn === this.#turn && fits(each)) ??
      this.#waiting.find(fits)
    if (call) this.answer(call, textOfContent(content), isError)
    else this.problems.push(`the result ${quote(id)} answers no call`)
    return call
  }

  answer(call: CallEvent, text: string, isError: boolean): void {
    this.#waiting = this.#waiting.filter((each) => each !== call)
    call.result = isError && !text.startsWith('{"error":') ? errorText(text) : text
    call.fate = fateOfLogged(call.result)
    decideEnding(call)
  }

  isWaiting = (call: CallEvent): boolean => this.#waiting.includes(call)

  finish(): Pick<Conversation, 'ledger' | 'problems'> {
    const { ledger, problems } = this
    for (const { tool } of this.#waiting) problems.push(`a call of ${tool} has no result`)
    if (ledger.length === 0 && problems.length === 0) problems.push('it holds no message')
    return { ledger, problems }
  }
}
