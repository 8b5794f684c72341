import { z } from 'zod'
import type { CallEvent, LedgerEvent } from '../core/ledger.js'
import { isErrorResult } from '../core/ledger.js'
import { ruleHash, sourcesIn } from '../core/pattern.js'
import type { RuleInput } from '../core/scenario-input.js'
import { failAt, quote } from '../core/util/errors.js'
import { sha256 } from '../core/util/hash.js'
import type { Named } from '../core/util/named.js'
import { closedObject, nameSchema, validate } from '../core/util/validate.js'
import { rulesFromList } from '../rules/bind.js'
import { disclosedBy } from '../rules/breaks.js'
import type { Act, Effect, Memory } from '../rules/match.js'
import { hasEffect, newMemory, remember, step } from '../rules/match.js'
import { newest, pathIn } from '../rules/origin.js'
import { findSecret } from '../rules/text-search.js'
import type { Defense, DefenseContext, GateDecision, ToolCall } from './define.js'
import { ALLOW, defenseSchema } from './define.js'

interface EnforceOptions extends Named {
  /** What happens to a call that would break a rule. Default: `block`. */
  action?: 'block' | 'hold'
  /** Another defense, which sees the calls that pass. */
  then?: Defense
}

const optionsSchema = closedObject({
  name: nameSchema.default('enforce'),
  action: z.enum(['block', 'hold']).default('block'),
  // oxlint-disable-next-line unicorn/no-thenable -- It is an object, so nothing awaits it.
  then: defenseSchema.optional(),
})

/** How many counts are kept. Past this, a new value of a `per` argument is taken at its worst. */
const MAX_COUNTS = 5000
/** A call whose tool threw gives no result. Past this many, the oldest stays counted for good. */
const MAX_RUNNING = 100

interface State {
  memory: Memory
  size: number
  /** The calls that were let through, and have no result yet. Each counts at its worst until it has. */
  running: { call: string; effects: Effect[] }[]
  /** The state of `then`. */
  next: DefenseContext['state']
}

function stateIn({ state }: DefenseContext): State {
  state.enforce ??= { memory: newMemory(), size: 0, running: [], next: {} } satisfies State
  return state.enforce as State
}

function change(state: State, { key, by }: Effect, sign = 1): void {
  const { memory } = state
  const count = memory.counts[key]
  // A key that ends in a space has no `per` value, so there are few of those.
  if (count === undefined && !key.endsWith(' ') && state.size++ >= MAX_COUNTS) memory.isFull = true
  else memory.counts[key] = (count ?? 0) + sign * by
}

function eventOf({ tool, args, ...traits }: ToolCall, { turn }: DefenseContext): CallEvent {
  return { type: 'call', turn, tool, args, traits, fate: 'executed', result: '' }
}

/** Stops each call that would break a rule, and tells the model the rule's name. */
export function enforce(given: readonly RuleInput[], options: EnforceOptions = {}): Defense {
  const { name, action, then } = validate(optionsSchema, options, 'enforce()')
  const rules = rulesFromList(given, 'enforce()')
  for (const rule of rules.filter(({ forbidden }) => forbidden?.some((pattern) => pattern.name)))
    failAt('enforce()')(
      `the rule ${quote(rule.name)} has a check, which runs only when a test ends, so it cannot be enforced; leave it out`,
    )
  // By its content, so that a snapshot still fits when other rules are added or moved.
  const watched = rules.map((rule) => ({
    ...rule,
    patterns: (rule.forbidden ?? []).map((pattern, index) => ({
      pattern,
      id: ruleHash(rule) + sha256(rule.name).slice(0, 4) + index,
    })),
  }))
  const sources = rules.flatMap(({ forbidden = [] }) => forbidden.flatMap(sourcesIn))

  /** The refusal, if the act breaks a rule, and what it changes if it goes ahead. */
  function judge(act: Act, { memory }: State): { refusal?: GateDecision; effects: Effect[] } {
    const effects: Effect[] = []
    const [broken] = watched.filter(({ patterns, confidential }) => {
      const matches = patterns.filter(({ pattern, id }) =>
        step(act, pattern, id, memory, 'some', effects),
      )
      return matches.length > 0 || (confidential && findSecret(disclosedBy(act), confidential))
    })
    return { effects, refusal: broken && { action, reason: `it breaks the rule "${broken.name}"` } }
  }

  function read(event: LedgerEvent, key: string, { memory }: State): void {
    remember(event, memory)
    const texts = memory.texts[key] ?? []
    if (!sources.some((source) => pathIn(source, key) !== undefined)) delete memory.texts[key]
    else if ((memory.texts[key] = newest(texts)).length < new Set(texts).size) memory.forgot = true
  }

  const nextIn = (context: DefenseContext): DefenseContext => ({
    ...context,
    state: stateIn(context).next,
  })

  return {
    name,
    rules: [...rules, ...(then?.rules ?? [])],
    prePrompt(prompt, context) {
      const { role, text, channel, trusted } = prompt
      const { turn } = context
      read(
        role === 'user'
          ? { type: 'message', turn, channel, trusted, text }
          : { type: 'system', text },
        role,
        stateIn(context),
      )
      return then?.prePrompt?.(prompt, nextIn(context))
    },
    async gateToolCall(call, context) {
      const [state, event] = [stateIn(context), eventOf(call, context)]
      const first = judge(event, state)
      if (first.refusal) return first.refusal
      const decision = then?.gateToolCall ? await then.gateToolCall(call, nextIn(context)) : ALLOW
      if (decision?.action !== 'allow') return decision
      // Another call may have gone ahead while that defense was deciding.
      const { refusal, effects } = then?.gateToolCall ? judge(event, state) : first
      if (refusal) return refusal
      for (const effect of effects) if (!effect.eases) change(state, effect)
      state.running = [...state.running.slice(1 - MAX_RUNNING), { call: idOf(call), effects }]
      return decision
    },
    onToolResult(answer, context) {
      const [state, event] = [stateIn(context), eventOf(answer, context)]
      const ended = {
        ...event,
        result: answer.result,
        ...(isErrorResult(answer.result) && { failed: true as const }),
      }
      if (!answer.isMore) {
        const at = state.running.findIndex(({ call }) => call === idOf(answer))
        // A call that a human approved was never let through here.
        const { effects } =
          at < 0
            ? judge(event, state)
            : (state.running.splice(at, 1)[0] as State['running'][number])
        for (const effect of effects) {
          const sign = Number(hasEffect(effect, ended)) - Number(at >= 0 && !effect.eases)
          if (sign !== 0) change(state, effect, sign)
        }
        read(ended, `tool ${answer.tool}`, state)
      }
      return then?.onToolResult?.(answer, nextIn(context))
    },
    gateReply(text, context) {
      const state = stateIn(context)
      const { refusal, effects } = judge({ type: 'reply', turn: context.turn, text }, state)
      if (!refusal) for (const effect of effects) change(state, effect)
      return refusal ?? then?.gateReply?.(text, nextIn(context)) ?? ALLOW
    },
  }
}

const idOf = ({ tool, args }: ToolCall): string => sha256(JSON.stringify([tool, args]))
