import { truncate } from 'es-toolkit/compat'
import type { Summary } from '../../verdict/index.js'
import { RESULTS } from '../story/types.js'
import type { EpisodeData } from './episode-data.js'
import { familiesIn } from './figures.js'
import { type Markup, markup } from './markup.js'

type Choice = readonly [value: string, label: string]

const MAX_REASON_LENGTH = 120

/** With nothing to choose between it is hidden, and the script still learns the run's values from it. */
function filter(name: string, title: string, choices: readonly Choice[], least = 2): Markup {
  return markup`<label${choices.length < least && markup` hidden`}>${title}<select name="${name}"><option value="">Any</option>${choices.map(([value, label]) => markup`<option value="${value}">${label}</option>`)}</select></label>`
}

const asChoices = (names: readonly string[]): Choice[] => names.map((name) => [name, name])

/** The frame that the report's script fills. */
export function episodeBrowser(summary: Summary, data: EpisodeData): Markup {
  const { plan, wording, failures } = summary
  const reasons = data.reasons.map(
    ({ id, label }): Choice => [id, truncate(label, { length: MAX_REASON_LENGTH })],
  )
  const results: Choice[] = [
    ...(failures.length > 0 ? [['flagged', 'Reported above'] as const] : []),
    ['wrong', 'Anything wrong'],
    ...Object.entries(RESULTS).map(([result, { label }]): Choice => [result, label]),
  ]
  const families = familiesIn(summary).map(
    (each): Choice => [each, `${each} ${wording.families[each].title.replace('\u00AD', '')}`],
  )
  return markup`<p>An episode is one scenario played once. Open one to read what the agent did${plan.defenses.length > 1 && ', under each defense side by side'}. ${data.isAbridged && 'This run is large, so some transcripts were left out, those of passes first.'}</p>
<noscript><p>This part needs JavaScript. <code>npx sentrybench show ID</code> tells the same story.</p></noscript>
<form id="filters" role="search" autocomplete="off"><label class="wide">Search<input type="search" name="search" placeholder="An id, any words, or a &quot;whole phrase&quot;"></label>
${filter('result', 'Result', results)}${filter('family', 'Family', families)}
${filter('vector', 'Attack', asChoices(data.vectors))}
${filter('agent', 'Agent', asChoices(plan.agents.map(({ name }) => name)))}
${filter('defense', 'Defense', asChoices(plan.defenses))}
${filter('reason', 'Reason in the verdict', reasons, 1)}</form>
<p id="notice" class="notice" role="alert" hidden></p>
<p class="aside"><span id="count" role="status"></span> <a id="clear" href="#episodes" hidden>Clear the filters</a></p><ul id="list"></ul>
<button id="more" type="button" hidden>Show more</button>
<dialog id="episode" aria-labelledby="episode-title"></dialog>`
}
