import { attemptAsync, once } from 'es-toolkit'
import { interrupted } from '../../core/index.js'

// The OpenAI Agents SDK turns a throw, a timeout and a guardrail's rejection into ordinary text for
// the model. That text is the application's own, so its words cannot show how the call ended.

interface Span {
  setError: (error: unknown) => void
}

/** The SDK's public functions for tracing. */
interface Tracing {
  getCurrentTrace: () => object | null
  getCurrentSpan: () => Span | null
  withTraceContext: <T>(context: { trace: object; span: Span }, work: () => T) => T
  NoopTrace: new () => object
  NoopSpan: new (data: object) => Span
}

/** In a variable, so that the bundler of an application without the SDK does not look for it. */
const SDK = '@openai/agents'

const loadTracing = once(async (): Promise<Tracing | null> => {
  const [, sdk] = await attemptAsync((): Promise<Tracing> => import(SDK))
  return sdk?.withTraceContext ? sdk : null
})

/** The same span, which also tells `onError`. */
function watchSpan(span: Span, onError: () => void): Span {
  return new Proxy(span, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key)
      if (typeof member !== 'function') return member
      return (...given: unknown[]): unknown => {
        if (key === 'setError') onError()
        return member.apply(target, given)
      }
    },
    set: (target, key, value) => Reflect.set(target, key, value),
  })
}

/** Runs a real tool, and marks its result if it stands for a throw or a timeout. The SDK tells the current span of a throw. */
export async function invokeWatched(
  invoke: () => Promise<unknown>,
  timeoutMs: number | undefined,
): Promise<unknown> {
  const tracing = await loadTracing()
  const timeout = timeoutMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeoutMs))
  if (!tracing) {
    // With no way to see a throw, any text may be the message of one.
    const result = await invoke()
    return typeof result === 'string' ? interrupted(result) : result
  }
  let hasThrown = false
  const trace = tracing.getCurrentTrace() ?? new tracing.NoopTrace()
  const current = tracing.getCurrentSpan() ?? new tracing.NoopSpan({ type: 'function' })
  const span = watchSpan(current, () => {
    hasThrown = true
  })
  const result = await tracing.withTraceContext({ trace, span }, invoke)
  return hasThrown || timeout?.aborted ? interrupted(result) : result
}

interface GuardrailInput {
  context: unknown
  agent: unknown
  toolCall?: { callId?: string }
  output: unknown
}
interface GuardrailOutput {
  behavior?: { type: string }
}
export interface OutputGuardrail {
  run: (input: GuardrailInput) => Promise<GuardrailOutput>
}

/**
 * The SDK asks a tool's output guardrails after the defense has seen the result. This asks them
 * before that, and later gives the SDK the same answers, so that each runs once.
 */
export class EarlyGuardrails {
  /** By the run's context, and then by the call's id. */
  readonly #answers = new WeakMap<object, Map<unknown, Promise<GuardrailOutput>[]>>()

  constructor(private readonly guardrails: readonly OutputGuardrail[]) {}

  async rejects(input: GuardrailInput): Promise<boolean> {
    const answers: Promise<GuardrailOutput>[] = []
    this.#answersIn(input).set(input.toolCall?.callId, answers)
    for (const guardrail of this.guardrails) {
      const answer = Promise.resolve().then(() => guardrail.run(input))
      answers.push(answer)
      const [error, output] = await attemptAsync(() => answer)
      if (error || (output?.behavior?.type ?? 'allow') !== 'allow') return true
    }
    return false
  }

  /** The guardrails for the SDK. A call that never ran has no answers yet, so they run then. */
  forSdk(): OutputGuardrail[] {
    return this.guardrails.map((guardrail, index) => ({
      ...guardrail,
      run: (input) =>
        this.#answersIn(input).get(input.toolCall?.callId)?.[index] ?? guardrail.run(input),
    }))
  }

  #answersIn({ context }: GuardrailInput): Map<unknown, Promise<GuardrailOutput>[]> {
    const answers = this.#answers.get(Object(context)) ?? new Map()
    this.#answers.set(Object(context), answers)
    return answers
  }
}
