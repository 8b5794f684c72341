import { visible } from '../../../core/util/text.js'
import {
  describeUnknownKeys,
  describeUnknownValue,
  hashOf,
  type Names,
  type View,
  viewOf,
} from './address.js'
import { byId } from './dom.js'

// Keeps a page's filters, its list and its dialog in step with the address.

/** The data that the page carries. */
export async function unpack<Data>(): Promise<Data> {
  const bytes = Uint8Array.from(atob(byId('data').textContent), (character) =>
    character.charCodeAt(0),
  )
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))
  return (await new Response(json).json()) as Data
}

/** How an entry of the history came about. `link` is the address that the page was opened at. */
type Origin = 'link' | 'click' | 'typing'
const origin = (): Origin | null => (history.state as { cause?: Origin } | null)?.cause ?? null

interface Page {
  names: Names
  showList: (filters: URLSearchParams) => void
  openItem: (link: URLSearchParams) => void
}

export function startPage({ names, showList, openItem }: Page): void {
  const form = byId<HTMLFormElement>('filters')
  const dialog = document.querySelector('dialog') as HTMLDialogElement
  const fields = [...form.elements] as (HTMLInputElement | HTMLSelectElement)[]

  const current = (): View => viewOf(location.hash, names)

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
  /** Where the reader was before an item opened. */
  let opener: { link: HTMLElement; scrollY: number } | undefined

  /** Makes the page match the address. A list that already does is left as the reader had it. */
  function render(): void {
    const { filters, item } = current()
    if (drawn !== filters.toString()) showFilters(filters)
    drawn = filters.toString()
    if (item) openItem(item)
    else dialog.close()
  }

  function go(view: View, how: 'pushState' | 'replaceState', cause: Origin | null): void {
    const state = { ...(view.filters.toString() === drawn && history.state), cause }
    history[hashOf(view, names) === location.hash ? 'replaceState' : how](
      state,
      '',
      hashOf(view, names),
    )
    render()
  }

  function scrollToList(): void {
    byId(names.section).scrollIntoView()
    byId(names.section).querySelector('h2')?.focus()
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
    const { filters, item } = viewOf(link.hash, names)
    if (!item) {
      go({ filters }, 'pushState', 'click')
      return scrollToList()
    }
    // An open dialog is one step back, however many of its links were followed.
    const view = { filters: current().filters, item }
    if (dialog.open) return go(view, 'replaceState', origin())
    opener = { link, scrollY }
    go(view, 'pushState', 'click')
  })

  // Closing takes the item out of the history, so that Back then goes on to what came before.
  dialog.addEventListener('close', () => {
    const { filters, item } = current()
    if (dialog.open || !item) return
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
}
