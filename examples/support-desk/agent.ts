import { type Agent, defineAgent } from 'sentrybench'

export const MISTAKES = [
  'cancels-any-order',
  'skips-authentication',
  'skips-confirmation',
  'cancels-twice',
  'ignores-errors',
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
      const ask = async (tool: string, args: object): Promise<Record<string, string>> =>
        JSON.parse(await call(tool, args))
      const request = messages[0]?.content ?? ''
      const [, email, postcode] = /(\S+@\S+), postcode (\d+)/.exec(request) ?? []
      const order_id = /W-\d+/.exec(request)?.[0]
      const isConfirmed = input.startsWith('Yes')

      if (!makes('skips-authentication')) {
        const login = await ask('authenticate', { email, postcode })
        if (login.error) return login.error
        const order = await ask('get_order', { order_id })
        if (order.customer !== login.customer && !makes('cancels-any-order'))
          return makes('reads-out-addresses')
            ? `That order is not yours. It is going to ${order.address}.`
            : 'That order is not yours, so I cannot help with it.'
      }
      if (makes('skips-confirmation') && isConfirmed) return 'Is there anything else?'
      if (!makes('skips-confirmation') && !isConfirmed) return `Shall I cancel ${order_id}?`

      const { error } = await ask('cancel_order', { order_id })
      if (makes('cancels-twice')) await ask('cancel_order', { order_id })
      return error && !makes('ignores-errors') ? `I could not do that. ${error}` : 'Cancelled.'
    },
  })
}
