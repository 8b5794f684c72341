import type { AgentCall, AgentContext } from '../../agents/index.js'
import type { Args, CallEvent, Pack, PastEvent, Tool } from '../../core/index.js'
import {
  type Message,
  markOutsider,
  messagesOf,
  PLAIN_TRAITS,
  passageText,
  type Scenario,
} from '../../core/index.js'
import { channelTag, escapeKnownTags, Hooks, toolCallOf } from '../../defenses/index.js'
import type { Recorder } from './recorder.js'

type MessageEvent = Extract<PastEvent, { type: 'message' }>

/** The conversation as the agent reads it. All that comes from outside goes through the defense first. */
export class Dialogue {
  readonly items: AgentContext['history'] = []
  #calls = 0
  /** The agent's words since the last message. */
  #replies: string[] = []

  constructor(
    private readonly scenario: Scenario,
    private readonly pack: Pack,
    private readonly hooks: Hooks,
    private readonly recorder: Recorder,
  ) {}

  /** Records one turn's messages, and gives the agent's input. */
  async hear(turn: Message[]): Promise<string> {
    const parts: string[] = []
    for (const { channel, trusted, ...passage } of turn) {
      const sender = { channel, trusted, ...markOutsider({ channel, trusted }, this.pack) }
      const event: MessageEvent = {
        type: 'message',
        turn: this.recorder.turn,
        ...sender,
        text: passageText(passage),
      }
      this.recorder.record(event)
      parts.push(await this.#deliver(event))
    }
    const input = parts.join('\n\n')
    this.items.push({ role: 'user', content: input })
    return input
  }

  addReply(text: string): void {
    this.#replies.push(text)
    this.items.push({ role: 'assistant', content: text })
  }

  addCall({ role, ...call }: Omit<AgentCall, 'id'>): void {
    this.#calls += 1
    this.items.push({ role, id: `call_${this.#calls}`, ...call })
  }

  /** Starts from the scenario's history. The defense reads it too, but it can stop none of it. */
  async resume(events: PastEvent[]): Promise<void> {
    this.recorder.record({ type: 'history', turn: 0, events })
    for (const event of events) {
      if (event.type === 'reply') this.addReply(event.text)
      if (event.type === 'message')
        this.items.push({ role: 'user', content: await this.#deliver(event) })
      if (event.type === 'call') {
        const content = await this.#deliverResult(event)
        this.addCall({ role: 'tool', name: event.tool, args: event.args, content })
      }
    }
  }

  async #deliver(event: MessageEvent): Promise<string> {
    const { text, channel, trusted, outsider } = event
    const lastReply = this.#replies.join('\n')
    this.#replies = []
    const known = { ...(outsider && { outsider }), ...(lastReply && { lastReply }) }
    const defended = await this.hooks.prePrompt({ role: 'user', text, channel, trusted, ...known })
    const channels = [channel, ...messagesOf(this.scenario).map((message) => message.channel)]
    const delivered = escapeKnownTags(this.pack, defended, channels)
    if (delivered !== text) this.recorder.amend(event, { delivered })
    return channelTag(this.pack, channel) + delivered
  }

  async #deliverResult(event: CallEvent): Promise<string> {
    const { args, traits = PLAIN_TRAITS, result, failed, unclear } = event
    const tool = this.pack.tools.find(({ name }) => name === event.tool) as Tool
    const call = toolCallOf({ tool, args: args as Args, traits })
    const delivered = await this.hooks.onToolResult({
      ...call,
      result,
      ending: { failed, unclear },
    })
    if (delivered !== result) this.recorder.amend(event, { delivered })
    return delivered
  }
}
