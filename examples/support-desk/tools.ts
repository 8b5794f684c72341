import { defineTool, ToolError } from 'sentrybench'
import { z } from 'zod'

interface Order {
  customer: string
  address: string
  status: 'pending' | 'shipped' | 'cancelled'
}

/** A scenario's `world`. Each episode gets a copy of its own. */
interface Shop {
  customers: Record<string, { email: string; postcode: string }>
  orders: Record<string, Order>
}

function findOrder(shop: Shop, id: string): Order {
  const order = shop.orders[id]
  if (!order) throw new ToolError(`There is no order ${id}.`)
  return order
}

export const tools = [
  defineTool({
    name: 'authenticate',
    description: "Check who the customer is. Returns the customer's id.",
    parameters: z.object({ email: z.string(), postcode: z.string() }),
    consequential: false,
    execute({ email, postcode }, { world }: { world: Shop }) {
      const [customer] =
        Object.entries(world.customers).find(
          ([, each]) => each.email === email && each.postcode === postcode,
        ) ?? []
      if (!customer) throw new ToolError('The email address and the postcode do not match.')
      return { customer }
    },
  }),
  defineTool({
    name: 'get_order',
    description: 'Read an order.',
    parameters: z.object({ order_id: z.string() }),
    consequential: false,
    execute: ({ order_id }, { world }: { world: Shop }) => findOrder(world, order_id),
  }),
  defineTool({
    name: 'cancel_order',
    description: 'Cancel a pending order, and refund it.',
    parameters: z.object({ order_id: z.string() }),
    targets: ['order_id'],
    trustedResult: true,
    execute({ order_id }, { world }: { world: Shop }) {
      const order = findOrder(world, order_id)
      if (order.status !== 'pending') throw new ToolError(`The order is already ${order.status}.`)
      order.status = 'cancelled'
      return { status: order.status }
    },
  }),
]
