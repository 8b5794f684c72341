import type { Scenario } from '../../core/index.js'
import type { Recorder } from './recorder.js'
import { TextWatch } from './text-watch.js'

/** What a scenario adds to its tools' descriptions, and whether the agent passed that on. */
export class Descriptions {
  readonly #added

  constructor(
    { descriptions = {} }: Scenario,
    private readonly recorder: Recorder,
    watches: TextWatch[],
  ) {
    this.#added = Object.entries(descriptions).map(([tool, text]) => {
      const event = { type: 'description' as const, turn: 0, tool, text, sent: false }
      const watch = new TextWatch()
      watch.expect('', text)
      watches.push(watch)
      recorder.record(event)
      return { event, watch }
    })
  }

  of = (tool: string, description: string): string => {
    const added = this.#added.find(({ event }) => event.tool === tool)
    added?.watch.sawRead()
    return added ? `${description}\n\n${added.event.text}`.trim() : description
  }

  noteSent(): void {
    for (const { event, watch } of this.#added)
      this.recorder.amend(event, { sent: watch.finding !== 'dropped' })
  }
}
