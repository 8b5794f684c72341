import { isNil, omitBy } from 'es-toolkit'
import type { Fields } from '../entry.js'
import { fieldsOf, firstText, listIn } from '../entry.js'
import { readTime } from '../payloads.js'
import type { Content, Span } from '../span.js'
import { PLUMBING } from '../span.js'

// LangSmith's runs. The start and the end of one may be logged apart, and a run may hold its children.

const OTHER_TYPES = new Set<unknown>(['chain', 'parser', 'prompt'])

/** A value that is no object is put under one key. */
function unwrap(value: unknown, keys: string[]): unknown {
  const [only, ...others] = Object.entries(fieldsOf(value))
  return only && others.length === 0 && keys.includes(only[0]) ? only[1] : value
}

function contentOf({ run_type, inputs, outputs, extra }: Fields): Content {
  if (run_type === 'llm')
    return { kind: 'model', sent: inputs, answer: unwrap(outputs, ['outputs']) }
  if (run_type === 'embedding' || run_type === 'retriever') return PLUMBING
  if (OTHER_TYPES.has(run_type)) return { kind: 'other' }
  return {
    kind: run_type === 'tool' ? 'tool' : 'step',
    callId: firstText(fieldsOf(extra).tool_call_id),
    args: unwrap(inputs, ['input']),
    result: unwrap(outputs, ['output', 'outputs']),
  }
}

function spanOf(run: Fields): Span {
  const metadata = fieldsOf(fieldsOf(run.extra).metadata ?? run.metadata)
  const content = contentOf(run)
  const { inputs, outputs } = run
  return {
    traceId: String(run.trace_id ?? run.id),
    id: firstText(run.id, run.run_id),
    parentId: firstText(run.parent_run_id),
    name: firstText(run.name) ?? '',
    start: readTime(run.start_time),
    end: readTime(run.end_time),
    attributes: content.kind === 'other' ? { inputs, outputs } : {},
    error: firstText(run.error),
    // A run's own `session_id` is its project.
    conversation: firstText(metadata.thread_id, metadata.session_id, metadata.conversation_id),
    content,
  }
}

export function spansOfRun(run: Fields): Span[] {
  const inherited = { trace_id: run.trace_id ?? run.id, parent_run_id: run.id }
  const children = listIn(run.child_runs).map((child) => ({
    ...inherited,
    ...omitBy(fieldsOf(child), isNil),
  }))
  return [spanOf(run), ...children.flatMap(spansOfRun)]
}

/** Joins the halves of runs. */
export class LangSmithRuns {
  readonly #halves = new Map<unknown, { run: Fields; place: string }>()

  /** Undefined if the value is no run, and empty while a run lacks its other half. */
  read(value: Fields, place: string): Fields[] | undefined {
    const id = value.id ?? value.run_id
    if (!('run_type' in value || 'dotted_order' in value || this.#halves.has(id))) return undefined
    const run = { ...this.#halves.get(id)?.run, ...omitBy(value, isNil) }
    const isWhole = run.run_type && 'inputs' in run && (run.outputs ?? run.error)
    if (isWhole || id === undefined) {
      this.#halves.delete(id)
      return [run]
    }
    this.#halves.set(id, { run, place })
    return []
  }

  /** Gives up waiting for all but the latest `keep`. */
  *rest(keep: number): Generator<{ run: Fields; place: string }> {
    for (const [id, { run, place }] of this.#halves) {
      if (this.#halves.size <= keep) return
      this.#halves.delete(id)
      yield { run, place }
    }
  }
}
