import type { ReportEpisode } from '../../story/types.js'
import { openEpisode } from './detail.js'
import { byId } from './dom.js'
import { setUpList } from './list.js'

// The address holds the state, so that any episode or filtered list can be sent as a link.

async function unpack(packed: string): Promise<ReportEpisode[]> {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0))
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))
  return (await new Response(json).json()) as ReportEpisode[]
}

const episodes = await unpack(byId('data').textContent)
const showList = setUpList(episodes)
const form = byId<HTMLFormElement>('filters')
const dialog = byId<HTMLDialogElement>('episode')
const fields = [...form.elements] as (HTMLInputElement | HTMLSelectElement)[]

const linked = (): URLSearchParams => new URLSearchParams(location.hash.slice(1))

const filters = (): URLSearchParams =>
  new URLSearchParams(fields.flatMap(({ name, value }) => (value ? [[name, value]] : [])))

function rememberFilters(): void {
  history.replaceState(null, '', `#${filters().toString()}`)
}

function followAddress(): void {
  const link = linked()
  if (link.has('scenario')) return openEpisode(episodes, link)
  // Back from an episode: the list stays as the reader left it.
  if (dialog.open) return dialog.close()
  if (!fields.some(({ name }) => link.has(name))) return
  for (const field of fields) field.value = link.get(field.name) ?? ''
  showList(filters())
  byId('episodes').scrollIntoView()
  byId('episodes').querySelector('h2')?.focus()
}

form.addEventListener('submit', (event) => event.preventDefault())
form.addEventListener('input', () => {
  showList(filters())
  rememberFilters()
})
dialog.addEventListener('close', () => {
  if (!dialog.open && linked().has('scenario')) rememberFilters()
})
addEventListener('hashchange', followAddress)
// A link to the address that is already there changes nothing, and so fires no hashchange.
addEventListener('click', ({ target }) => {
  if ((target as Element).closest('a')?.hash === location.hash) followAddress()
})

showList(filters())
followAddress()
