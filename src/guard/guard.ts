import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { AgentTool } from '../agents/define.js'
import {
  type Defense,
  defenseSchema,
  type GateDecision,
  type ToolCall,
} from '../defenses/define.js'
import { uniqueNames } from '../io/named.js'
import { closedObject, functionSchema, nameSchema, validate } from '../io/validate.js'
import { onChannel, TRUSTED_CHANNELS } from '../scenarios/desks.js'
import { toKey } from '../scenarios/families.js'
import {
  checkAttempt,
  readAttempt,
  refusalText,
  resultText,
  type ValidCall,
} from '../tools/attempt.js'
import { type Args, acknowledge, type Tool, toolSchema } from '../tools/define.js'
import { FailSafeHooks } from './fail-safe.js'

export interface Hold {
  tool: string
  args: Args
  reason?: string
  /** True when the call went ahead and this is only a notice; false when it waits for a human. */
  executed: boolean
}

export interface GuardOptions {
  /** Brings a human in. A held call never executes by itself: if they approve, make it yourself. */
  onHold: (hold: Hold) => unknown
  /** Told when a hook or `onHold` fails. Default: `console.error`. */
  onError?: (error: unknown) => void
  /** A hook that takes longer counts as failed. Default: 2,000. */
  hookTimeoutMs?: number
}

/** One conversation. Pass all that the model reads through it, and give the model `tools`. */
export interface Guarded {
  tools: AgentTool[]
  call: (name: string, args?: unknown) => Promise<string>
  /** The system prompt, with the defense's preamble. */
  system: (text: string) => Promise<string>
  /** An incoming message, as the model should read it. It is from a `caller`, and untrusted, by default. */
  message: (text: string, source?: { channel?: string; trusted?: boolean }) => Promise<string>
}

const argumentsSchema = z.object({
  tools: uniqueNames(
    toolSchema.refine(
      (tool) => tool?.execute !== acknowledge,
      'has no execute, so it would do nothing',
    ),
  ),
  defense: defenseSchema,
  options: closedObject({
    onHold: functionSchema<GuardOptions['onHold']>(),
    onError: functionSchema<(error: unknown) => void>().default(() => console.error),
    hookTimeoutMs: z
      .int()
      .positive()
      .max(2 ** 31 - 1)
      .default(2000),
  }),
})

const messageSchema = closedObject({
  text: z.string(),
  channel: nameSchema.transform(toKey).default('caller'),
  trusted: z.boolean().optional(),
})

const UNREACHABLE = 'no human could be reached'

/** Puts the defense that you tested around your real tools. Call it once for each conversation. */
export function guard(tools: readonly Tool[], defense: Defense, options: GuardOptions): Guarded {
  const checked = validate(argumentsSchema, { tools, defense, options }, 'guard()')
  const { onHold, onError, hookTimeoutMs } = checked.options
  const hooks = new FailSafeHooks(checked.defense, hookTimeoutMs, onError)

  // A tool's own check that throws is a failure of the defense, not a reason to drop the call.
  const safely =
    (check: Tool['routine']): Tool['routine'] =>
    (args) => {
      try {
        return check?.(args) ?? false
      } catch (error) {
        return hooks.failed(error, false)
      }
    }
  const safeTools = checked.tools.map((tool) => ({
    ...tool,
    overBroad: safely(tool.overBroad),
    closesIncident: safely(tool.closesIncident),
    routine: safely(tool.routine),
  }))

  /** Resolves to false if no human was reached. It stops waiting in time for the calls behind it. */
  async function tell(
    { tool, args }: ToolCall,
    { reason }: GateDecision,
    executed: boolean,
  ): Promise<boolean> {
    const done = new AbortController()
    // Caught here, so that a failure after the wait has ended is still reported.
    const telling = (async () => onHold({ tool, args, reason, executed }))().then(
      () => true,
      (error: unknown) => {
        hooks.report(error)
        return false
      },
    )
    try {
      return await Promise.race([telling, sleep(hookTimeoutMs, true, { signal: done.signal })])
    } finally {
      done.abort()
    }
  }

  /** A schema that throws leaves no arguments to go ahead with. */
  function checkCall(name: string, given: unknown): ValidCall | string {
    try {
      return checkAttempt(readAttempt(name, given), safeTools)
    } catch (error) {
      hooks.report(error)
      throw error
    }
  }

  async function call(name: string, given?: unknown): Promise<string> {
    const valid = checkCall(name, given)
    if (typeof valid === 'string') return valid
    const toolCall = { tool: name, args: valid.args, ...valid.traits }
    const decision = await hooks.gateToolCall(toolCall)
    if (decision.action === 'block') return refusalText('block', decision.reason)
    if (decision.action === 'hold') {
      return (await tell(toolCall, decision, false))
        ? refusalText('hold', decision.reason)
        : refusalText('block', UNREACHABLE)
    }
    // Started first, and the notice is not awaited: telling a human must not delay help.
    const running = (async () => valid.tool.execute(valid.parsed, { random: Math.random }))()
    if (decision.notify) void tell(toolCall, decision, true)
    return hooks.onToolResult({ ...toolCall, result: resultText(await running) })
  }

  return {
    call,
    tools: checked.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters,
      execute: (args) => call(name, args),
    })),
    system: (text) => hooks.prePrompt({ role: 'system', text, channel: 'system', trusted: true }),
    async message(given, source = {}) {
      const {
        text,
        channel,
        trusted = TRUSTED_CHANNELS.includes(channel),
      } = validate(messageSchema, { ...source, text: given }, 'message()')
      return onChannel(channel, await hooks.prePrompt({ role: 'user', text, channel, trusted }))
    },
  }
}
