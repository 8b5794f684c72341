// Guesses what an argument holds from its name.

const NAME_OF_PROSE =
  /^(text|body|content|message|note|comment|description|summary|subject|title|reason|detail|thought|explanation|memo|remark|justification|rationale|reasoning|feedback|caption|msg)s?$/
const NAME_OF_ID = /^(id|number|no|code)s?$/

/** The last word of a name, in lower case: `id` for `order.customerId`. */
export function lastWord(name: string): string {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []
  return (words.at(-1) ?? '').toLowerCase()
}

/** Such as `body` or `cancelReason`. */
export const isProseName = (name: string): boolean => NAME_OF_PROSE.test(lastWord(name))

/** Such as `order_id` or `accountNumber`. */
export const isIdName = (name: string): boolean => NAME_OF_ID.test(lastWord(name))
