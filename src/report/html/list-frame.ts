import { type Markup, markup } from './markup.js'

// The frame of a list that a page's script filters and fills.

export type Choice = readonly [value: string, label: string]

/** With nothing to choose between it is hidden, and the script still learns the run's values from it. */
export function selectFilter(
  name: string,
  title: string,
  choices: readonly Choice[],
  least = 2,
): Markup {
  return markup`<label${choices.length < least && markup` hidden`}>${title}<select name="${name}"><option value="">Any</option>${choices.map(([value, label]) => markup`<option value="${value}">${label}</option>`)}</select></label>`
}

export const asChoices = (names: readonly string[]): Choice[] => names.map((name) => [name, name])

export function listFrame(section: string, filters: Markup): Markup {
  return markup`<form id="filters" role="search" autocomplete="off"><label class="wide">Search<input type="search" name="search" placeholder="An id, any words, or a &quot;whole phrase&quot;"></label>
${filters}</form>
<p id="notice" class="notice" role="alert" hidden></p>
<p class="aside"><span id="count" role="status"></span> <a id="clear" href="#${section}" hidden>Clear the filters</a></p><ul id="list"></ul>
<button id="more" type="button" hidden>Show more</button>`
}
