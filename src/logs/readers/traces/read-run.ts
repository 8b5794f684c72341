import { isRecord } from '../../../core/index.js'
import { fromLangChain } from '../dialects/langchain.js'
import type { Call, Fields, Result } from '../entry.js'
import { fieldsOf, firstText, listIn } from '../entry.js'
import { decoded, isoTime, readArguments, textOfContent } from '../payloads.js'
import { flaggedOutcome, isHidden } from '../reading.js'
import type { RunContent, Span } from '../span.js'
import type { Run } from './step.js'

const AROUND_NAME =
  /^(execute_tool|running tool:|tools?[:/.]|tools\/call|ai\.toolCall|Tool:)\s*(call\s+)?|\.tool$/gi

/** Decorators log a function's arguments as `args` and `kwargs`, and LangChain's tracers as `inputs`. */
function unwrapArguments(given: unknown): unknown {
  const value = decoded(given)
  if (!isRecord(value)) return value
  if ('input_str' in value) return value.inputs ?? value.input_str
  if (value.type === 'tool_call' && isRecord(value.args)) return value.args
  if (!Array.isArray(value.args) || !isRecord(value.kwargs)) return value
  const [first, ...others] = listIn(value.args)
  if (first === undefined) return value.kwargs
  // The names of positional arguments are lost.
  return isRecord(first) && others.length === 0 ? { ...first, ...value.kwargs } : undefined
}

/** LangChain's tools return a message, which holds the result and the call's id. */
function toolMessageIn(result: unknown): Fields | undefined {
  const mayBeOne = typeof result !== 'string' || result.includes('tool_call_id')
  const outer = fieldsOf(mayBeOne && decoded(result))
  const inner = fieldsOf(outer.output ?? outer)
  const message = fromLangChain(inner) ?? inner
  return 'tool_call_id' in message && 'content' in message ? message : undefined
}

function errorOf({ error, attributes, events }: Span): string | undefined {
  const type = firstText(attributes['error.type'])
  const isError =
    error !== undefined || type !== undefined || attributes['gen_ai.tool.status'] === 'error'
  if (!isError) return undefined
  const exception = events?.find(({ name }) => name === 'exception')?.attributes
  return firstText(error, exception?.['exception.message'], type) ?? ''
}

function resultOf(given: unknown, message: Fields | undefined, span: Span): Result | undefined {
  const error = errorOf(span)
  const content = message?.content ?? given ?? error
  if (content === undefined || content === null) return undefined
  // A result that is a text is often logged as its JSON.
  const text = textOfContent(
    typeof content === 'string' && content[0] === '"' ? decoded(content) : content,
  )
  if (isHidden(text)) return undefined
  return {
    kind: 'result',
    text,
    outcome: error === undefined ? flaggedOutcome(message ?? {}) : 'error',
  }
}

export function readRun(content: RunContent, span: Span): Run {
  const message = toolMessageIn(content.result)
  const tool = content.tool ?? firstText(message?.name) ?? span.name.replace(AROUND_NAME, '')
  const given = unwrapArguments(content.args)
  const call: Call = {
    kind: 'call',
    id: content.callId ?? firstText(message?.tool_call_id),
    tool,
    at: isoTime(span.start ?? span.end),
    ...readArguments(given),
  }
  const isGuess = content.kind === 'step' && !message && tool === span.name
  return { call, result: resultOf(content.result, message, span), isGuess }
}
