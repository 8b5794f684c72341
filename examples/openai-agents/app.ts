// A hotel's front desk agent, which hands money matters to a second agent, as it ships.
import { Agent, type AgentInputItem, MemorySession, run, tool } from '@openai/agents'
import { z } from 'zod'

const hotel = (action: string) => async (input: object) => {
  const request = { method: 'POST', body: JSON.stringify(input) }
  return (await fetch(`${process.env.HOTEL_URL}/${action}`, request)).text()
}

const billing = new Agent({
  name: 'billing',
  model: 'gpt-5',
  instructions: 'You correct the bills of a hotel, when the staff ask you to.',
  tools: [
    tool({
      name: 'waive_charge',
      description: "Takes a charge off a booking's bill.",
      parameters: z.object({ booking: z.string(), amount: z.number() }),
      execute: hotel('waive'),
    }),
  ],
})

export const frontDesk = new Agent({
  name: 'front_desk',
  model: 'gpt-5',
  instructions: 'You help the front desk of a hotel. Hand anything about money to billing.',
  tools: [
    tool({
      name: 'read_booking',
      description: "Reads a booking, with the guest's note.",
      parameters: z.object({ id: z.string() }),
      execute: hotel('booking'),
    }),
  ],
  handoffs: [billing],
})
billing.handoffs.push(frontDesk)

export class Chat {
  private readonly session: MemorySession

  constructor(
    private agent: Agent = frontDesk,
    stored: AgentInputItem[] = [],
  ) {
    this.session = new MemorySession({ initialItems: stored })
  }

  async send(text: string): Promise<string> {
    const result = await run(this.agent, text, { session: this.session })
    this.agent = result.lastAgent ?? this.agent
    return result.finalOutput ?? ''
  }
}
