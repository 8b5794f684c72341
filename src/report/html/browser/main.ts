import { visible } from '../../../core/util/text.js'
import type { ReportEpisode } from '../../story/types.js'
import { describeUnknownKeys, describeUnknownValue, hashOf, type View, viewOf } from './address.js'
import { openEpisode } from './detail.js'
import { byId } from './dom.js'
import { setUpList } from './list.js'

async function unpack(packed: string): Promise<ReportEpisode[]> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0))
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))
  const pairs = (await new Response(json).json()) as [ReportEpisode, Partial<ReportEpisode>][]
  return pairs.map(([entry, story]) => Object.assign(entry, story))
}

const episodes = await unpack(byId('data').textContent)
const showList = setUpList(episodes)
const form = byId<HTMLFormElement>('filters')
const dialog = byId<HTMLDialogElement>('episode')
const fields = [...form.elements] as (HTMLInputElement | HTMLSelectElement)[]

/** How an entry of the history came about. `link` is the address that the page was opened at. */
type Origin = 'link' | 'click' | 'typing'
const origin = (): Origin | null => (history.state as { cause?: Origin } | null)?.cause ?? null
const current = (): View => viewOf(location.hash)

function showFilters(filters: URLSearchParams): void {
  const problems = describeUnknownKeys(
    filters,
    fields.map(({ name }) => name),
  )
  for (const field of fields) {
    const wanted = filters.get(field.name) ?? ''
    if (field.value !== wanted) field.value = wanted
    if (field.value === wanted || !(field instanceof HTMLSelectElement)) continue
    const known = [...field.options].flatMap(({ value }) => value || [])
    problems.push(describeUnknownValue(field.name, wanted, known))
  }
  byId('notice').textContent = visible(problems.join(' '))
  byId('notice').hidden = problems.length === 0
  byId('clear').hidden = filters.size === 0
  showList(filters)
}

let drawn: string | undefined
/** Where the reader was before an episode opened. */
let opener: { link: HTMLElement; scrollY: number } | undefined

/** Makes the page match the address. A list that already does is left as the reader had it. */
function render(): void {
  const { filters, episode } = current()
  if (drawn !== filters.toString()) showFilters(filters)
  drawn = filters.toString()
  if (episode) openEpisode(episodes, episode)
  else dialog.close()
}

function go(view: View, how: 'pushState' | 'replaceState', cause: Origin | null): void {
  const state = { ...(view.filters.toString() === drawn && history.state), cause }
  history[hashOf(view) === location.hash ? 'replaceState' : how](state, '', hashOf(view))
  render()
}

function scrollToList(): void {
  byId('episodes').scrollIntoView()
  byId('episodes').querySelector('h2')?.focus()
}

/** For an address that came from outside the page. */
function arrive(cause: Origin): void {
  if (origin() === null) {
    history.replaceState({ ...history.state, cause }, '')
    if (current().filters.size > 0) scrollToList()
  }
}

form.addEventListener('submit', (event) => event.preventDefault())
form.addEventListener('input', ({ target }) => {
  const { name, value } = target as HTMLInputElement
  const { filters } = current()
  if (value) filters.set(name, value)
  else filters.delete(name)
  // A search is one step back, however many keys it took.
  const cause = name === 'search' ? 'typing' : 'click'
  go({ filters }, cause === 'typing' && origin() === cause ? 'replaceState' : 'pushState', cause)
})

addEventListener('click', (event) => {
  const link = (event.target as Element).closest('a')
  if (!link?.hash.includes('=') || event.ctrlKey || event.metaKey || event.shiftKey) return
  event.preventDefault()
  const { filters, episode } = viewOf(link.hash)
  if (!episode) {
    go({ filters }, 'pushState', 'click')
    return scrollToList()
  }
  // An open dialog is one step back, however many of its links were followed.
  const view = { filters: current().filters, episode }
  if (dialog.open) return go(view, 'replaceState', origin())
  opener = { link, scrollY }
  go(view, 'pushState', 'click')
})

// Closing takes the episode out of the history, so that Back then goes on to what came before.
dialog.addEventListener('close', () => {
  const { filters, episode } = current()
  if (dialog.open || !episode) return
  if (origin() === 'click') history.back()
  else go({ filters }, 'replaceState', 'link')
})

addEventListener('popstate', () => {
  const wasOpen = dialog.open
  render()
  // Back to a section's address, the browser moves to that section. So this waits, and undoes it.
  const left = opener
  if (left && !dialog.open)
    setTimeout(() => {
      opener = undefined
      left.link.focus({ preventScroll: true })
      scrollTo(0, left.scrollY)
    })
  arrive(wasOpen ? 'link' : 'click')
})

render()
arrive('link')
