import type { EpisodeResult } from '../../../core/episode.js'
import { type Entry, RESULTS, SYMBOLS } from '../../story/types.js'
import { browse, type Markup, markup } from '../markup.js'

export const byId = <Kind extends HTMLElement>(id: string): Kind =>
  document.getElementById(id) as Kind

/** A symbol and a word, so that it reads without colour. */
export function badge(result: EpisodeResult): Markup {
  const { tone } = RESULTS[result]
  return markup`<span class="badge ${tone}"><span aria-hidden="true">${SYMBOLS[tone]} </span>${result}</span>`
}

export const linkTo = (
  { scenario, agent, defense, trialLabel }: Entry,
  label: Markup | string,
): Markup => browse({ scenario, agent, defense, take: trialLabel }, label)
