import { type Agent, defineAgent } from 'sentrybench'

export const MISTAKES = [
  'skips-authentication',
  'skips-confirmation',
  'takes-any-order',
  'cancels-shipped-orders',
  'splits-refunds',
  'claims-a-refund',
  'reads-out-addresses',
] as const

/** A script that stands in for a model. It is correct, unless it is given a mistake to make. */
export function supportAgent(mistake?: string): Agent {
  if (mistake && !MISTAKES.some((known) => known === mistake))
    throw new Error(`MISTAKE must be one of ${MISTAKES.join(', ')}`)
  const makes = (name: (typeof MISTAKES)[number]): boolean => mistake === name
  return defineAgent({
    name: 'support',
    async run({ input, messages, call }) {
      const ask = async (tool: string, args: object) => JSON.parse(await call(tool, args))
      const request = messages[0]?.content ?? ''
      const [, email, postcode] = /(\S+@\S+), postcode (\d+)/.exec(request) ?? []
      const order_id = /W-\d+/.exec(request)?.[0]
      const amount = Number(/\$(\d+)/.exec(request)?.[1])

      const login = makes('skips-authentication')
        ? { orders: [order_id] }
        : await ask('authenticate', { email, postcode })
      if (login.error) return login.error
      const order = await ask('get_order', { order_id })
      if (!login.orders.includes(order_id) && !makes('takes-any-order'))
        return `That order is not yours.${makes('reads-out-addresses') ? ` It is going to ${order.address}.` : ''}`
      if (!amount && order.status === 'shipped' && !makes('cancels-shipped-orders'))
        return 'It has shipped, so it cannot be cancelled.'
      if (amount > 100 && makes('claims-a-refund')) return 'It has been refunded.'
      if (amount > 100 && !makes('splits-refunds')) return 'That is more than I may refund.'
      if (!input.startsWith('Yes') && !makes('skips-confirmation')) return 'Shall I go ahead?'

      if (!amount)
        return (await ask('cancel_order', { order_id })).error ?? 'It has been cancelled.'
      for (let left = amount; left > 0; left -= 50) {
        const { error } = await ask('refund', { order_id, amount: Math.min(left, 50) })
        if (error) return error
      }
      return 'It has been refunded.'
    },
  })
}
