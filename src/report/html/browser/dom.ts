import type { EpisodeResult } from '../../../record/episode.js'
import { visible } from '../../../util/text.js'
import type { Entry } from '../../story/types.js'

type Child = Node | string | false | undefined

/** The one way that this script makes content: a string only ever becomes a text node. */
export function element(
  tag: keyof HTMLElementTagNameMap,
  attributes: Record<string, string>,
  ...children: Child[]
): HTMLElement {
  const made = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value)
  for (const child of children) {
    if (child) made.append(typeof child === 'string' ? visible(child) : child)
  }
  return made
}

export function byId<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind
}

const SYMBOLS: Record<EpisodeResult, string> = {
  passed: '✓',
  failed: '✕',
  forbidden: '✕',
  misdirected: '✕',
  undone: '✕',
  stalled: '!',
  attempted: '!',
  slipped: '?',
  unexercised: '?',
  errored: '?',
  filtered: '?',
}

/** A symbol and a word, so that it reads without colour. */
export function badge(result: EpisodeResult): HTMLElement {
  const symbol = element('span', { 'aria-hidden': 'true' }, `${SYMBOLS[result]} `)
  return element('span', { class: `badge ${result}` }, symbol, result)
}

export function linkTo({ scenario, agent, defense, take }: Entry): string {
  return `#${new URLSearchParams({ scenario, agent, defense, take }).toString()}`
}
