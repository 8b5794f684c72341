import { noop } from 'es-toolkit'
import type { Args, CallEvent, LedgerEvent, Pack } from '../../core/index.js'
import { failAt, messageOf, PLAIN_TRAITS } from '../../core/index.js'
import type { Defense, HookHost, ToolCall } from '../../defenses/index.js'
import { Hooks } from '../../defenses/index.js'

export interface StoppedCall {
  call: CallEvent
  reason?: string
}

/** Shows a defense a logged conversation, as a guard would have. The log goes on as it did, whatever is stopped. */
export async function replayThrough(
  defense: Defense,
  pack: Pack,
  ledger: readonly LedgerEvent[],
  trusted: boolean,
): Promise<StoppedCall[]> {
  const { signal } = new AbortController()
  const host: HookHost & { turn: number; now?: string } = {
    turn: 0,
    record: noop,
    runHook: (what, work) => work(signal).catch((error: unknown) => failAt(what)(messageOf(error))),
  }
  const hooks = new Hooks(defense, pack, host)
  const stopped: StoppedCall[] = []
  let replies: string[] = []
  for (const event of ledger) {
    if (event.type === 'reply') replies.push(event.text)
    if (event.type === 'system')
      await hooks.prePrompt({ role: 'system', text: event.text, channel: 'system', trusted: true })
    if (event.type === 'message') {
      host.turn++
      await hooks.prePrompt({
        role: 'user',
        text: event.text,
        channel: pack.defaultChannel,
        trusted: trusted && !event.outsider,
        outsider: event.outsider,
        lastReply: replies.join('\n'),
      })
      replies = []
    }
    if (event.type !== 'call' || event.fate !== 'executed') continue
    host.now = event.at
    const call = toToolCall(event, pack)
    const { action, reason } = await hooks.gateToolCall(call)
    if (action !== 'allow') stopped.push({ call: event, reason })
    const { result, failed, unclear } = event
    await hooks.onToolResult({ ...call, result, ending: { failed, unclear } })
  }
  return stopped
}

/** A logged call as a defense sees it, with what its tool declares. */
function toToolCall({ tool, args, traits = PLAIN_TRAITS }: CallEvent, pack: Pack): ToolCall {
  const { targets, trustedFields } = pack.tools.find(({ name }) => name === tool) ?? {}
  return { tool, args: args as Args, ...traits, targets, trustedFields }
}
