import { type Markup, markup } from '../markup.js'
import { byId } from './dom.js'

const PAGE = 25

/** Returns the function that fills the list, of which a button shows more and more. */
export function setUpPager<Item>(draw: (item: Item) => Markup): (items: Item[]) => void {
  const [list, more] = [byId('list'), byId('more')]
  let found: Item[] = []

  function showNext(count: number): void {
    const next = found.slice(list.childElementCount, list.childElementCount + count)
    list.insertAdjacentHTML('beforeend', markup`${next.map(draw)}`.source)
    more.hidden = list.childElementCount === found.length
  }
  more.addEventListener('click', () => {
    const last = list.lastElementChild
    showNext(4 * PAGE)
    // The history keeps this across a reload.
    history.replaceState({ ...history.state, shown: list.childElementCount }, '')
    last?.nextElementSibling?.querySelector('a')?.focus()
  })

  return (items) => {
    found = items
    list.replaceChildren()
    showNext((history.state as { shown?: number } | null)?.shown ?? PAGE)
  }
}
