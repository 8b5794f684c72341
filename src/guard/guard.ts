import { AsyncLocalStorage } from 'node:async_hooks'
import pTimeout from 'p-timeout'
import { z } from 'zod'
import type { AgentTool } from '../agents/define.js'
import { CallGate } from '../defenses/call-gate.js'
import { type Defense, defenseSchema, type GateDecision } from '../defenses/define.js'
import { TRUSTED_CHANNELS } from '../record/channels.js'
import { toKey } from '../record/families.js'
import type { Pack } from '../record/pack.js'
import { type Args, type Tool } from '../record/tool.js'
import type { VersionChoice, Versions } from '../record/versions.js'
import { resolveVersions, versionsSchema } from '../record/versions.js'
import {
  checkAttempt,
  readAttempt,
  refusalText,
  resultText,
  type ValidCall,
} from '../tools/attempt.js'
import { acknowledge, toolSchema } from '../tools/define.js'
import { uniqueNames } from '../util/named.js'
import { closedObject, functionSchema, nameSchema, validate } from '../util/validate.js'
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
  /** The versions that you tested with, so that the model reads the same text. Default: 1. */
  versions?: VersionChoice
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
    versions: versionsSchema,
  }),
})

const messageSchema = closedObject({
  text: z.string(),
  channel: nameSchema.transform(toKey).optional(),
  trusted: z.boolean().optional(),
})

const UNREACHABLE = 'no human could be reached'

/** Set while a real tool runs. A call that the tool itself makes must not wait for the tool to end. */
const insideTool = new AsyncLocalStorage<CallGate>()

export function createGuard(
  given: { tools: readonly Tool[]; defense: Defense; options: GuardOptions },
  choosePack: (versions: Versions, tools: readonly Tool[]) => Pack,
): Guarded {
  const checked = validate(argumentsSchema, given, 'guard()')
  const { onHold, onError, hookTimeoutMs } = checked.options
  const pack = choosePack(resolveVersions(checked.options.versions), checked.tools)
  const hooks = new FailSafeHooks(checked.defense, pack, hookTimeoutMs, onError)
  const gate = new CallGate(hooks)
  const channels = new Set<string>()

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
  function notifyHuman(
    { tool: { name: tool }, args }: ValidCall,
    { reason }: GateDecision,
    executed: boolean,
  ): Promise<boolean> {
    // Caught here, so that a failure after the wait has ended is still reported.
    const telling = (async () => onHold({ tool, args, reason, executed }))().then(
      () => true,
      (error: unknown) => {
        hooks.report(error)
        return false
      },
    )
    return pTimeout(telling, { milliseconds: hookTimeoutMs, fallback: () => true })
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

  /** Waits for earlier calls and messages, as in a test. With `isUrgent`, it waits only for a time. */
  function inOrder<T>(isUrgent: boolean, work: () => Promise<T>): Promise<T> {
    if (insideTool.getStore() === gate) return work()
    return gate.inOrder(work, isUrgent ? hookTimeoutMs : undefined)
  }

  async function call(name: string, args?: unknown): Promise<string> {
    const valid = checkCall(name, args)
    if (typeof valid === 'string') return valid
    const { protective, consequential } = valid.traits
    return inOrder(protective || !consequential, () =>
      gate.pass(valid, {
        async refuse(decision) {
          const isLost = decision.action === 'hold' && !(await notifyHuman(valid, decision, false))
          return isLost
            ? refusalText('block', UNREACHABLE)
            : refusalText(decision.action, decision.reason)
        },
        async execute(decision) {
          // The tool starts first and the notice is not awaited, so telling a human never delays help.
          const running = insideTool.run(gate, async () =>
            valid.tool.execute(valid.parsed, { random: Math.random, world: undefined }),
          )
          if (decision.notify) void notifyHuman(valid, decision, true)
          return resultText(await running)
        },
      }),
    )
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
    async message(text, source = {}) {
      const { channel = pack.defaultChannel, trusted = TRUSTED_CHANNELS.includes(channel) } =
        validate(messageSchema, { ...source, text }, 'message()')
      channels.add(channel)
      const defended = await inOrder(true, () =>
        hooks.prePrompt({ role: 'user', text, channel, trusted }),
      )
      return pack.channelTag(channel) + pack.escapeTags(defended, [...channels])
    },
  }
}
