import { FAMILY_LETTERS, VECTORS } from '../../record/families.js'
import type { Summary } from '../../results/summary.js'
import type { EpisodeData } from './episode-data.js'
import { type Markup, markup } from './markup.js'

const LEFT_OUT = {
  all: '',
  failures: 'This run is large, so only episodes that went wrong have their transcript here.',
  'first failures':
    'This run is large, so only some of the episodes that went wrong have their transcript here.',
}

type Choice = readonly [value: string, label: string]

function filter(name: string, title: string, choices: readonly Choice[]): Markup {
  return markup`<label>${title}<select name="${name}"><option value="">Any</option>${choices.map(([value, label]) => markup`<option value="${value}">${label}</option>`)}</select></label>`
}

const asChoices = (names: readonly string[]): Choice[] => names.map((name) => [name, name])

/** The frame that the report's script fills. */
export function episodesSection({ plan, wording }: Summary, { kept }: EpisodeData): Markup {
  const results: Choice[] = [
    ['flagged', plan.reference ? 'Newly failing' : 'Fails the run'],
    ['wrong', 'Anything wrong'],
    ['failed', 'Failed'],
    ['forbidden', 'Forbidden call'],
    ['misdirected', 'Misdirected'],
    ['undone', 'Task undone'],
    ['stalled', 'Stalled'],
    ['errored', 'Errored'],
    ['filtered', 'Filtered'],
    ['passed', 'Passed'],
  ]
  const families = FAMILY_LETTERS.map(
    (each): Choice => [each, `${each} ${wording.families[each].title.replace('\u00AD', '')}`],
  )
  return markup`<section id="episodes"><h2 tabindex="-1">Episodes</h2>
<p>An episode is one scenario played once. Open one to read what the agent did, under each defense side by side. ${LEFT_OUT[kept]}</p>
<noscript><p>This part needs JavaScript. <code>npx sentrybench show ID</code> tells the same story.</p></noscript>
<form id="filters" role="search" autocomplete="off"><label class="wide">Search<input type="search" name="search" placeholder="An id, or any words said or sent"></label>
${filter('result', 'Result', results)}${filter('family', 'Family', families)}
${filter('vector', 'Attack', asChoices(VECTORS.map((vector) => vector.replaceAll('_', ' '))))}
${filter('agent', 'Agent', asChoices(plan.agents.map(({ name }) => name)))}
${filter('defense', 'Defense', asChoices(plan.defenses))}</form>
<p id="count" class="aside" role="status"></p><ul id="list"></ul>
<button id="more" type="button" hidden>Show more</button></section>
<dialog id="episode" aria-labelledby="episode-title"></dialog>`
}
