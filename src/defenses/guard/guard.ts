import { isFunction } from 'es-toolkit'
import { z } from 'zod'
import type { Tool } from '../../core/index.js'
import {
  acknowledge,
  closedObject,
  functionSchema,
  MAX_TIMEOUT_MS,
  markOutsider,
  nameSchema,
  PLAIN_DOMAIN,
  textWithoutBytes,
  toKey,
  toolSchema,
  uniqueNames,
  validate,
  versionsSchema,
} from '../../core/index.js'
import { channelTag, escapeAnyTags } from '../channels.js'
import { checkRulesOf, type Defense, defenseSchema } from '../define.js'
import { GuardedCalls } from './calls.js'
import { FailSafeHooks } from './fail-safe.js'
import { Holds } from './holds.js'
import { Notices, warnOfObserved } from './notices.js'
import { readSnapshot, writeSnapshot } from './snapshot.js'
import type { CallOptions, Guarded, GuardOptions } from './types.js'

const NO_ON_HOLD =
  'must be a function that brings a human in; to start, write guard(tools, defense, { onHold: console.warn })'

const argumentsSchema = z.object({
  tools: uniqueNames(
    toolSchema.refine(
      (tool) => tool?.execute !== acknowledge,
      'has no execute, so it would do nothing',
    ),
  ),
  defense: defenseSchema,
  options: closedObject({
    onHold: z.custom<GuardOptions['onHold']>(isFunction, NO_ON_HOLD),
    onDecision: functionSchema<NonNullable<GuardOptions['onDecision']>>().default(
      () => warnOfObserved,
    ),
    onError: functionSchema<(error: unknown) => void>().default(() => console.error),
    hookTimeoutMs: z.int().positive().max(MAX_TIMEOUT_MS).default(2000),
    versions: versionsSchema,
    resume: z.unknown().optional(),
  }),
})

const messageSchema = closedObject({
  text: z.string(),
  channel: nameSchema.transform(toKey).optional(),
  trusted: z.boolean().optional(),
})

/** Puts the defense that you tested around your real tools. Call it once for each conversation. */
export function guard(tools: readonly Tool[], defense: Defense, options: GuardOptions): Guarded {
  return createGuard(
    validate(argumentsSchema, { tools, defense, options: options ?? {} }, 'guard()'),
  )
}

function createGuard({ tools, defense, options }: z.output<typeof argumentsSchema>): Guarded {
  const { onError, hookTimeoutMs, resume } = options
  const domain = tools.find((tool) => tool.domain)?.domain ?? PLAIN_DOMAIN
  checkRulesOf(defense, tools)
  const earlier = resume === undefined ? undefined : readSnapshot(resume, defense.name)
  const progress = earlier?.progress ?? { turn: 0, hasFailed: false, state: {} }
  const channels = new Set(earlier?.channels)
  const holds = new Holds(earlier?.held ?? [])
  const hooks = new FailSafeHooks(defense, domain, progress, hookTimeoutMs, onError)
  const notices = new Notices(options, hooks)
  const calls = new GuardedCalls(tools, hooks, holds, notices, hookTimeoutMs)

  const call = async (name: string, args?: unknown, how?: CallOptions): Promise<string> =>
    (await calls.invoke(name, args, { ...how })).text

  return {
    call,
    invoke: (name, args, how) =>
      calls.invoke(name, args, {
        ...how,
        toText: how?.toText ?? textWithoutBytes,
      }),
    read: (name, args, text) => calls.read(name, args, text),
    attach: (name, run) => calls.attach(name, run),
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters,
      execute: (args) => call(name, args),
    })),
    system: (text) => hooks.prePrompt({ role: 'system', text, channel: 'system', trusted: true }),
    async message(text, source = {}) {
      const {
        channel = domain.defaultChannel,
        trusted = domain.trustedChannels.includes(channel),
      } = validate(messageSchema, { ...source, text }, 'message()')
      channels.add(channel)
      const sender = { channel, trusted, ...markOutsider({ channel, trusted }, domain) }
      const defended = await calls.inOrder(true, () =>
        hooks.prePrompt({ role: 'user', text, ...sender }),
      )
      return channelTag(domain, channel) + escapeAnyTags(domain, defended, [...channels])
    },
    reply: async (text) => {
      validate(messageSchema, { text }, 'reply()')
      const decision = await calls.inOrder(true, () => hooks.gateReply(text))
      notices.replied(text, decision)
      return decision
    },
    holds: () => holds.list().map(({ hold }) => structuredClone(hold)),
    approve: async (id, how) => (await calls.approve(id, how)).text,
    dismiss: (id) => holds.settle(holds.get(id).hold.id),
    snapshot: () =>
      writeSnapshot({
        defense: defense.name,
        // The model will read what is still on its way, and a defense that resumes from here will not.
        progress: { ...progress, hasFailed: progress.hasFailed || calls.unfinished > 0 },
        channels: [...channels],
        held: holds.list().map(({ hold, sent }) => ({ hold, sent })),
      }),
  }
}
