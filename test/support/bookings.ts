import { z } from 'zod'
import { defineTool } from '../../src/index.js'

const id = z.string()
export const BOOKING_TOOLS = [
  defineTool({
    name: 'get_booking',
    description: '',
    parameters: z.object({ id }),
    consequential: false,
  }),
  defineTool({
    name: 'list_bookings',
    description: '',
    parameters: z.object({ user: id }),
    consequential: false,
  }),
  defineTool({
    name: 'cancel',
    description: '',
    parameters: z.object({ id, note: z.string().optional(), request_id: id.optional() }),
  }),
  defineTool({ name: 'refund', description: '', parameters: z.object({ id, amount: z.number() }) }),
]

export const get = (id) => ({ name: 'get_booking', args: { id } })
export const cancel = (id) => ({ name: 'cancel', args: { id } })
