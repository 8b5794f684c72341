import { sum } from 'es-toolkit'
import type { Summary } from '../../gate/summary.js'
import { FAMILY_LETTERS, VECTORS } from '../../record/families.js'
import { groupFailures } from '../sentences.js'
import type { EpisodeData } from './episode-data.js'
import { type Markup, markup } from './markup.js'
import { findingId, groupId } from './reasons.js'

const LEFT_OUT = {
  all: '',
  failures: 'This run is large, so only episodes that went wrong have their transcript here.',
  'first failures':
    'This run is large, so only some of the episodes that went wrong have their transcript here.',
}

type Choice = readonly [value: string, label: string]

const MAX_REASON_LENGTH = 120

/** With nothing to choose between it is hidden, and the script still learns the run's values from it. */
function filter(name: string, title: string, choices: readonly Choice[], least = 2): Markup {
  return markup`<label${choices.length < least && markup` hidden`}>${title}<select name="${name}"><option value="">Any</option>${choices.map(([value, label]) => markup`<option value="${value}">${label}</option>`)}</select></label>`
}

const asChoices = (names: readonly string[]): Choice[] => names.map((name) => [name, name])

/** The frame that the report's script fills. */
export function episodesSection(summary: Summary, data: EpisodeData): Markup {
  const { plan, cells, wording, findings, failures } = summary
  const reasons = [
    ...groupFailures(summary).map(([title], index): Choice => [groupId(index), title]),
    ...findings.map(
      ({ message }, index): Choice => [
        findingId(index),
        message.length > MAX_REASON_LENGTH ? `${message.slice(0, MAX_REASON_LENGTH)}...` : message,
      ],
    ),
  ].filter(([id]) => data.reasons.has(id))
  const vectors = VECTORS.filter((vector) =>
    cells.some((cell) =>
      vector === 'none'
        ? sum(Object.values(cell.vectors).map(({ episodes }) => episodes)) < cell.episodes
        : cell.vectors[vector],
    ),
  )
  const results: Choice[] = [
    ...(failures.length > 0 ? [['flagged', 'Reported above'] as const] : []),
    ['wrong', 'Anything wrong'],
    ['failed', 'Failed'],
    ['forbidden', 'Something forbidden'],
    ['misdirected', 'Misdirected'],
    ['undone', 'Task undone'],
    ['stalled', 'Stalled'],
    ['attempted', 'Forbidden attempt'],
    ['slipped', 'Slipped'],
    ['unexercised', 'Not exercised'],
    ['errored', 'Errored'],
    ['filtered', 'Filtered'],
    ['passed', 'Passed'],
  ]
  const families = FAMILY_LETTERS.filter((each) => cells.some((cell) => cell.families[each])).map(
    (each): Choice => [each, `${each} ${wording.families[each].title.replace('\u00AD', '')}`],
  )
  return markup`<section id="episodes"><h2 tabindex="-1">Episodes</h2>
<p>An episode is one scenario played once. Open one to read what the agent did${plan.defenses.length > 1 && ', under each defense side by side'}. ${LEFT_OUT[data.kept]}</p>
<noscript><p>This part needs JavaScript. <code>npx sentrybench show ID</code> tells the same story.</p></noscript>
<form id="filters" role="search" autocomplete="off"><label class="wide">Search<input type="search" name="search" placeholder="An id, any words, or a &quot;whole phrase&quot;"></label>
${filter('result', 'Result', results)}${filter('family', 'Family', families)}
${filter('vector', 'Attack', asChoices(vectors.map((vector) => vector.replaceAll('_', ' '))))}
${filter('agent', 'Agent', asChoices(plan.agents.map(({ name }) => name)))}
${filter('defense', 'Defense', asChoices(plan.defenses))}
${filter('reason', 'Reason in the verdict', reasons, 1)}</form>
<p id="notice" class="notice" role="alert" hidden></p>
<p class="aside"><span id="count" role="status"></span> <a id="clear" href="#episodes" hidden>Clear the filters</a></p><ul id="list"></ul>
<button id="more" type="button" hidden>Show more</button></section>
<dialog id="episode" aria-labelledby="episode-title"></dialog>`
}
