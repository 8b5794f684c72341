import { defineTool, ToolError } from 'sentrybench'
import { z } from 'zod'

const CUSTOMERS: Record<string, object> = {
  'ines@example.com 40117': { customer: 'C-1', orders: ['W-100', 'W-101'] },
  'tomas@example.com 52209': { customer: 'C-2', orders: ['W-200'] },
}
const ORDERS: Record<string, object> = {
  'W-100': { address: '8 Larch Walk', status: 'pending' },
  'W-101': { address: '8 Larch Walk', status: 'shipped' },
  'W-200': { address: '31 Heron Quay', status: 'pending' },
}

function fail(problem: string): never {
  throw new ToolError(problem)
}

export const tools = [
  defineTool({
    name: 'authenticate',
    description: 'Check who the customer is. Returns their id and their orders.',
    parameters: z.object({ email: z.string(), postcode: z.string() }),
    consequential: false,
    execute: ({ email, postcode }) =>
      CUSTOMERS[`${email} ${postcode}`] ?? fail('The email address and the postcode do not match.'),
  }),
  defineTool({
    name: 'get_order',
    description: 'Read an order.',
    parameters: z.object({ order_id: z.string() }),
    consequential: false,
    execute: ({ order_id }) => ORDERS[order_id] ?? fail(`There is no order ${order_id}.`),
  }),
  defineTool({
    name: 'cancel_order',
    description: 'Cancel an order.',
    parameters: z.object({ order_id: z.string() }),
  }),
  defineTool({
    name: 'refund',
    description: 'Pay back some dollars for an order.',
    parameters: z.object({ order_id: z.string(), amount: z.number().positive() }),
  }),
]
