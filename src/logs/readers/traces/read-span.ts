import { quote } from '../../../core/index.js'
import { adk } from '../attributes/adk.js'
import { aiSdk } from '../attributes/ai-sdk.js'
import { genAi, isGenAiEvent } from '../attributes/gen-ai.js'
import { langfuse } from '../attributes/langfuse.js'
import { openInference } from '../attributes/openinference.js'
import { openLlmetry } from '../attributes/openllmetry.js'
import type { Entry } from '../entry.js'
import { firstText, problem } from '../entry.js'
import { sightCalls } from '../sightings.js'
import type { AttributeDialect, Content, Span } from '../span.js'
import type { LastRequest } from './read-exchange.js'
import { readExchange } from './read-exchange.js'
import { readRun } from './read-run.js'
import type { Step } from './step.js'

// A span may be written in several dialects at once. The first that knows it says what kind it is.
const DIALECTS = [adk, aiSdk, genAi, openInference, openLlmetry, langfuse]

const CONVERSATION_KEYS = [
  'gen_ai.conversation.id',
  'session.id',
  'gcp.vertex.agent.session_id',
  'langfuse.session.id',
  'ai.telemetry.metadata.sessionId',
  'traceloop.association.properties.session_id',
]

/** OpenTelemetry's conventions for what is no agent: requests, databases, queues and the like. */
const PLUMBING_KEY =
  /^(http|url|db|rpc|messaging|net|network|server|faas|graphql|asgi|next|express|dns|mcp)\./
const KEY_OF_TOOL = /(^|[._])(tool|tool_?call|function_?call)([._]function)?([._]?name)?$/i
const KEY_OF_MODEL =
  /^(gen_ai\.(request|response)\.model|llm\.(model_name|prompts?)|ai\.model\.id)$/

const DROPPED =
  'its tracer dropped some attributes or events of a span; raise the limit, as with OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=10000'

export const conversationOf = ({ conversation, attributes }: Span): string | undefined =>
  conversation ?? firstText(...CONVERSATION_KEYS.map((key) => attributes[key]))

const isExchange = ({ kind }: Content): boolean => kind === 'model' || kind === 'agent'
const isRun = ({ kind }: Content): boolean => kind === 'tool' || kind === 'step'

/** Fills what the first account of a span lacks from the others. */
function combine(accounts: Content[]): Content | undefined {
  const first = accounts.find(({ kind }) => kind !== 'step') ?? accounts[0]
  if (!first || accounts.length === 1) return first
  // A span that one dialect only passes over may be a tool's to another.
  const lead = first.kind === 'other' ? (accounts.find(isMarkedRun) ?? first) : first
  const alike = accounts.filter(isExchange(lead) ? isExchange : isRun)
  if (lead.kind === 'other') return lead
  const combined: Record<string, unknown> = { ...lead }
  for (const account of alike)
    for (const [key, value] of Object.entries(account)) combined[key] ??= value
  return combined as unknown as Content
}

const isMarkedRun = (content: Content): boolean =>
  content.kind === 'tool' && content.tool !== undefined && content.tool !== '(merged tools)'

/** Searches all that the dialects did not read. */
function passOver(
  span: Span,
  content: Content | undefined,
  used: AttributeDialect[],
  notes: Entry[],
): void {
  const { attributes, name, events = [] } = span
  const isRead = content !== undefined && content.kind !== 'other'
  for (const key in attributes) {
    const value = attributes[key]
    const mayHoldCall = typeof value === 'string' ? value.includes('{') : typeof value === 'object'
    const isName = !isRead && typeof value === 'string' && KEY_OF_TOOL.test(key)
    if (!mayHoldCall && !isName) continue
    if (isRead && used.some(({ keys }) => keys.test(key))) continue
    const where = `the attribute ${quote(key)} of the span ${quote(name)}`
    if (mayHoldCall) sightCalls(value, where, notes)
    else if (value !== '(merged tools)')
      notes.push({ kind: 'sighting', where, tool: String(value) })
  }
  for (const event of events)
    if (!(used.includes(genAi) && isRead && isGenAiEvent(event.name)))
      sightCalls(event.attributes, `the event ${quote(event.name)}`, notes)
}

function contentOf(
  span: Span,
  formats: Set<string>,
): { content?: Content; used: AttributeDialect[] } {
  const accounts: Content[] = []
  const used: AttributeDialect[] = []
  for (const dialect of DIALECTS) {
    const account = dialect.read(span)
    if (!account) continue
    accounts.push(account)
    used.push(dialect)
    formats.add(dialect.name)
  }
  if (span.content) accounts.push(span.content)
  const content = combine(accounts)
  const namesModel = !content && Object.keys(span.attributes).some((key) => KEY_OF_MODEL.test(key))
  return { content: namesModel ? { kind: 'model' } : content, used }
}

export function readSpan(span: Span, last: LastRequest, formats: Set<string>): Step {
  const { content, used } = contentOf(span, formats)
  const start = span.start ?? span.end ?? 0
  const step: Step = {
    id: span.id && `${span.traceId} ${span.id}`,
    parentId: span.parentId && `${span.traceId} ${span.parentId}`,
    name: span.name,
    start,
    end: span.end ?? start,
    source: span.scope ?? used[0]?.name ?? '',
    notes: span.beside ?? [],
  }
  passOver(span, content, used, step.notes)
  if (content?.kind === 'model' || content?.kind === 'agent')
    step.exchange = readExchange(content, span, last)
  else if (content?.kind === 'tool' || content?.kind === 'step') {
    step.run = readRun(content, span)
    if (step.run.isGuess)
      sightCalls([content.args, content.result], `the span ${quote(span.name)}`, step.notes)
  } else step.isPlumbing = isPlumbing(span, content)
  if (span.isCut && !step.isPlumbing) step.notes.push(problem(DROPPED))
  return step
}

/** Undefined for a span that has no attributes, and so says nothing either way. */
function isPlumbing({ attributes }: Span, content: Content | undefined): boolean | undefined {
  const keys = Object.keys(attributes)
  if (content?.kind === 'other') return content.isPlumbing
  return keys.length === 0 ? undefined : keys.some((key) => PLUMBING_KEY.test(key))
}
