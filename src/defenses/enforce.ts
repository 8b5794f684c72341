import { minBy, union, uniq } from 'es-toolkit'
import type { CallEvent, LedgerEvent, Named, Rule } from '../core/index.js'
import {
  closedObject,
  endingOf,
  failAt,
  nameSchema,
  quote,
  type RuleAction,
  ruleActionSchema,
  validate,
} from '../core/index.js'
import type { Act, Effect, Memory, RuleInput } from '../rules/index.js'
import {
  disclosedBy,
  findSecret,
  lookupsIn,
  matchAct,
  remember,
  rulesFromList,
  sourcesIn,
} from '../rules/index.js'
import type {
  Defense,
  DefenseContext,
  GateDecision,
  Prompt,
  ToolCall,
  ToolResult,
} from './define.js'
import { ALLOW, defenseSchema } from './define.js'
import { adoptRules, type WatchedRule, watchRules } from './enforce-rules.js'
import type { EnforceState } from './enforce-state.js'
import {
  commit,
  commitEnded,
  noteCalled,
  rememberWithinBounds,
  settleCall,
  startCall,
  stateIn,
  takeRunning,
} from './enforce-state.js'

interface EnforceOptions extends Named {
  /** What happens to a call that would break a rule with no `action` of its own. Default: `block`. */
  action?: RuleAction
  /** Another defense, which sees the calls that pass. */
  then?: Defense
}

const optionsSchema = closedObject({
  name: nameSchema.default('enforce'),
  action: ruleActionSchema.default('block'),
  // oxlint-disable-next-line unicorn/no-thenable -- It is an object, so nothing awaits it.
  then: defenseSchema.optional(),
})

/** Stops each call that would break a rule, and tells the model the rule's name. */
export function enforce(given: readonly RuleInput[], options: EnforceOptions = {}): Defense {
  const { name, action, then: next } = validate(optionsSchema, options, 'enforce()')
  const rules = rulesFromList(given, 'enforce()')
  refuseChecks(rules)
  const watched = watchRules(rules)
  const patterns = rules.flatMap(({ forbidden = [] }) => forbidden)
  const needed = { sources: patterns.flatMap(sourcesIn), lookups: lookupsIn(patterns) }

  const adopted = new WeakSet<EnforceState>()
  function stateOf(context: DefenseContext): EnforceState {
    const state = stateIn(context)
    if (!adopted.has(state)) adoptRules(state, watched)
    adopted.add(state)
    return state
  }

  return {
    name,
    rules: [...rules, ...(next?.rules ?? [])],

    prePrompt(prompt, context) {
      const state = stateOf(context)
      if (prompt.lastReply)
        remember({ type: 'reply', turn: context.turn, text: prompt.lastReply }, state.memory)
      rememberWithinBounds(state, promptEvent(prompt, context), needed)
      return next?.prePrompt?.(prompt, contextOfNext(context))
    },

    async gateToolCall(call, context) {
      const state = stateOf(context)
      const event = callEvent(call, context)
      let ruling = judge(event, watched, state.memory)
      let decisionOfNext = ALLOW
      if (decide(ruling, action).action === 'allow' && next?.gateToolCall) {
        decisionOfNext = await next.gateToolCall(call, contextOfNext(context))
        if (decisionOfNext?.action !== 'allow')
          return decisionOfNext && combine(decide(ruling, action), decisionOfNext)
        // Another call may have gone ahead while that defense was deciding.
        ruling = judge(event, watched, state.memory)
      }
      const decision = decide(ruling, action)
      if (decision.action !== 'allow') return decision
      startCall(state, event, ruling.effects)
      return combine(decision, decisionOfNext)
    },

    gateApproval(call, context) {
      const state = stateOf(context)
      const event = callEvent(call, context)
      const { broken, effects } = judge(event, watched, state.memory)
      // The words around the call were checked when it was held. Since then the talk has moved on.
      const decision = decide(
        { broken: broken.filter((rule) => !readsWords(rule)), effects },
        action,
      )
      if (decision.action === 'block') return decision
      startCall(state, event, effects)
      return { ...ALLOW, ...(decision.observed && { observed: decision.observed }) }
    },

    onToolResult(answer, context) {
      if (!answer.isMore) {
        const state = stateOf(context)
        const event = resultEvent(answer, context)
        countResult(event, watched, state)
        rememberWithinBounds(state, event, needed)
      }
      return next?.onToolResult?.(answer, contextOfNext(context))
    },

    async gateReply(text, context) {
      const state = stateOf(context)
      const reply: Act = { type: 'reply', turn: context.turn, at: context.now, text }
      const ruling = judge(reply, watched, state.memory)
      const decision = decide(ruling, action)
      if (decision.action !== 'allow') return decision
      for (const effect of ruling.effects) commit(state, effect)
      return combine(decision, (await next?.gateReply?.(text, contextOfNext(context))) ?? ALLOW)
    },
  }
}

/** Goes by the broken rule with the strictest action. */
function decide({ broken }: Ruling, defaultAction: RuleAction): GateDecision {
  const strictestFirst = ruleActionSchema.options
  const rule = minBy(broken, ({ action = defaultAction }) => strictestFirst.indexOf(action))
  if (!rule) return ALLOW
  const { name, action = defaultAction } = rule
  const observed = uniq(broken)
    .filter((each) => (each.action ?? defaultAction) === 'observe')
    .map((each) => each.name)
  return {
    action: action === 'observe' ? 'allow' : action,
    rule: name,
    reason: `it breaks the rule "${name}"`,
    ...(observed.length > 0 && { observed }),
  }
}

/** The defense in `then` decides on what has passed here. The rules that were observed here stay known. */
function combine(own: GateDecision, ofNext: GateDecision): GateDecision {
  const observed = union(own.observed ?? [], ofNext.observed ?? [])
  return {
    ...(ofNext.action === 'allow' && own),
    ...ofNext,
    ...(observed.length > 0 && { observed }),
  }
}

const readsWords = ({ forbidden = [] }: Rule): boolean =>
  forbidden.some((pattern) =>
    ['lastMessage', 'lastReply', 'confirmed'].some((key) => key in pattern),
  )

function refuseChecks(rules: readonly Rule[]): void {
  const rule = rules.find(({ forbidden = [] }) => forbidden.some((pattern) => pattern.name))
  if (rule)
    failAt('enforce()')(
      `the rule ${quote(rule.name)} has a check, which runs only when a test ends, so it cannot be enforced; leave it out`,
    )
}

interface Ruling {
  broken: Rule[]
  /** What the act does to the counts of all the rules, if it goes ahead. */
  effects: Effect[]
}

function judge(act: Act, watched: readonly WatchedRule[], memory: Memory): Ruling {
  const ruling: Ruling = { broken: [], effects: [] }
  for (const { rule, watches } of watched) {
    for (const watch of watches) {
      const { match, effects } = matchAct(act, watch, memory)
      if (match) ruling.broken.push(rule)
      if (watch.sharesCounts) continue
      for (const effect of effects) ruling.effects.push(effect)
    }
    if (rule.confidential && findSecret(disclosedBy(act), rule.confidential))
      ruling.broken.push(rule)
  }
  return ruling
}

/** Brings the counts up to date with a call that has ended. */
function countResult(call: CallEvent, watched: readonly WatchedRule[], state: EnforceState): void {
  const started = takeRunning(state, call)
  if (started) {
    settleCall(state, call, started)
    return
  }
  // A call in a scenario's history was never let through here, so nothing of it is counted yet.
  noteCalled(state, call)
  for (const effect of judge(call, watched, state.memory).effects) commitEnded(state, effect, call)
}

/** The defense in `then` has a state of its own. */
function contextOfNext(context: DefenseContext): DefenseContext {
  return { ...context, state: stateIn(context).next }
}

function promptEvent(
  { role, text, channel, trusted, outsider }: Prompt,
  { turn }: DefenseContext,
): LedgerEvent {
  if (role === 'system') return { type: 'system', text }
  return { type: 'message', turn, channel, trusted, outsider, text }
}

/** The call as a ledger would hold it, if it ran. */
function callEvent({ tool, args, ...traits }: ToolCall, { turn, now }: DefenseContext): CallEvent {
  return { type: 'call', turn, at: now, tool, args, traits, fate: 'executed', result: '' }
}

function resultEvent(answer: ToolResult, context: DefenseContext): CallEvent {
  const { result, ending = endingOf({ text: result }) } = answer
  return { ...callEvent(answer, context), result, ...ending }
}
