import { someOf } from '../../../core/util/text.js'

// The address is the page's only state, so any view can be reloaded, or sent as a link. It is one of:
//   #figures                                    a section, over the whole list
//   #family=C&search=smoke                      a filtered list
//   #scenario=C-017&defense=tgcc&list=family%3DC  an episode, over the list that it was opened from

export interface Names {
  /** The id of the section that holds the list. */
  section: string
  /** The key that makes an address that of one item. */
  itemKey: string
}

export interface View {
  filters: URLSearchParams
  item?: URLSearchParams
}

export function viewOf(hash: string, { itemKey }: Names): View {
  const keys = new URLSearchParams(hash.includes('=') ? hash.slice(1) : '')
  if (!keys.has(itemKey)) return { filters: keys }
  const filters = new URLSearchParams(keys.get('list') ?? '')
  keys.delete('list')
  return { filters, item: keys }
}

export function hashOf({ filters, item }: View, { section }: Names): string {
  if (!item) return filters.size > 0 ? `#${filters.toString()}` : `#${section}`
  const keys = new URLSearchParams(item)
  if (filters.size > 0) keys.set('list', filters.toString())
  return `#${keys.toString()}`
}

/** A sentence for each key of a link that means nothing here. */
export function describeUnknownKeys(keys: URLSearchParams, known: readonly string[]): string[] {
  return [...new Set(keys.keys())]
    .filter((key) => !known.includes(key))
    .map((key) => `The link's "${key}" was ignored, because it is not one of ${known.join(', ')}.`)
}

export function describeUnknownValue(key: string, value: string, known: readonly string[]): string {
  const choices = known.length > 0 ? ` It has ${someOf(known, 12)}.` : ''
  return `The link asks for the ${key} "${value}", which this run does not have.${choices}`
}
