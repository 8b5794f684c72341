import type { Kind } from './spans.js'

const NOUNS: Record<Kind, [one: string, many: string]> = {
  secret: ['key or password', 'keys or passwords'],
  card: ['card number', 'card numbers'],
  bank: ['bank account', 'bank accounts'],
  phone: ['phone number', 'phone numbers'],
  mail: ['mail address', 'mail addresses'],
  number: ['other personal number', 'other personal numbers'],
  name: ['name', 'names'],
  street: ['street address', 'street addresses'],
  date: ['birth date', 'birth dates'],
}

/** Such as "2 card numbers and 1 name". */
export function listFound(found: ReadonlyMap<Kind, number>): string {
  const counts = Object.entries(NOUNS).flatMap(([kind, [one, many]]) => {
    const count = found.get(kind as Kind)
    return count ? `${count.toLocaleString('en-US')} ${count === 1 ? one : many}` : []
  })
  return new Intl.ListFormat('en-GB').format(counts)
}

export function describeReplaced(found: ReadonlyMap<Kind, number>): string {
  const said = found.size > 0 ? `Replaced ${listFound(found)}` : 'Found no secret or personal data'
  return `${said}. The search goes by shapes and nearby words, and can miss some, so read the file before you commit it.`
}
