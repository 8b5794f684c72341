import { truncate } from 'es-toolkit/compat'
import type { Summary } from '../../verdict/index.js'
import { RESULTS } from '../story/types.js'
import type { EpisodeData } from './episode-data.js'
import { familiesIn } from './figures.js'
import { asChoices, type Choice, listFrame, selectFilter } from './list-frame.js'
import { type Markup, markup } from './markup.js'

const MAX_REASON_LENGTH = 120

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
  const filters = markup`${selectFilter('result', 'Result', results)}${selectFilter('family', 'Family', families)}
${selectFilter('vector', 'Attack', asChoices(data.vectors))}
${selectFilter('agent', 'Agent', asChoices(plan.agents.map(({ name }) => name)))}
${selectFilter('defense', 'Defense', asChoices(plan.defenses))}
${selectFilter('reason', 'Reason in the verdict', reasons, 1)}`
  return markup`<p>An episode is one scenario played once. Open one to read what the agent did${plan.defenses.length > 1 && ', under each defense side by side'}. ${data.isAbridged && 'This run is large, so some transcripts were left out, those of passes first.'}</p>
<noscript><p>This part needs JavaScript. <code>npx sentrybench show ID</code> tells the same story.</p></noscript>
${listFrame('episodes', filters)}
<dialog id="episode" aria-labelledby="episode-title"></dialog>`
}
