import { someOf } from '../../../core/util/text.js'

// The address is the page's only state, so any view can be reloaded, or sent as a link. It is one of:
//   #figures                                    a section, over the whole list
//   #family=C&search=smoke                      a filtered list
//   #scenario=C-017&defense=tgcc&list=family%3DC  an episode, over the list that it was opened from

export interface View {
  filters: URLSearchParams
  episode?: URLSearchParams
}

export function viewOf(hash: string): View {
  const keys = new URLSearchParams(hash.includes('=') ? hash.slice(1) : '')
  if (!keys.has('scenario')) return { filters: keys }
  const filters = new URLSearchParams(keys.get('list') ?? '')
  keys.delete('list')
  return { filters, episode: keys }
}

export function hashOf({ filters, episode }: View): string {
  if (!episode) return filters.size > 0 ? `#${filters.toString()}` : '#episodes'
  const keys = new URLSearchParams(episode)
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
