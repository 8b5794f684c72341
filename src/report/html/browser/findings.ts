import { memoize } from 'es-toolkit'
import { plural } from '../../../core/util/text.js'
import { FINDING_STATES, type FindingsData, type ListedFinding } from '../../story/findings.js'
import type { Step } from '../../story/types.js'
import { browse, type Markup, markup } from '../markup.js'
import { byId } from './dom.js'
import { openFinding, stateBadge } from './finding-detail.js'
import { startPage, unpack } from './navigation.js'
import { setUpPager } from './pager.js'
import { normalise, termsOf } from './search.js'

// The script of the page that `check` writes.

const data = await unpack<FindingsData>()
const states = Object.keys(FINDING_STATES)
data.findings.sort((left, right) => states.indexOf(left.state) - states.indexOf(right.state))

/** Without the system prompt, which every conversation shares and any search would find. */
const textOfSteps = memoize((steps: Step[]): string =>
  normalise(steps.map(({ kind, text }) => (kind === 'system' ? '' : text)).join(' ')),
)
const textOfFinding = memoize(
  ({ id, rule, conversation, place, act, why }: ListedFinding): string =>
    normalise([id, rule, conversation, place, act, why].join(' ')),
)

function holds(finding: ListedFinding, term: string): boolean {
  const steps = data.transcripts[finding.transcript ?? -1]
  return (
    textOfFinding(finding).includes(term) ||
    (steps !== undefined && textOfSteps(steps).includes(term))
  )
}

function row(finding: ListedFinding): Markup {
  const { id, rule, state, conversation, turn, act } = finding
  const label = markup`<b>${rule}</b>${stateBadge(state)}<span class="aside">${conversation}, turn ${turn}</span><span class="opening" dir="auto">${act}</span>`
  return markup`<li>${browse({ finding: id }, label)}</li>`
}

const show = setUpPager(row)

function showList(filters: URLSearchParams): void {
  const terms = termsOf(filters.get('search') ?? '')
  const keys = (['rule', 'tool', 'state'] as const).filter((key) => filters.get(key))
  const found = data.findings.filter(
    (finding) =>
      keys.every((key) => finding[key] === filters.get(key)) &&
      terms.every((term) => holds(finding, term)),
  )
  const count = `${found.length.toLocaleString('en-US')} of ${plural(data.findings.length, 'finding')}.`
  byId('count').textContent = found.length > 0 ? count : 'No finding matches.'
  show(found)
}

startPage({
  names: { section: 'findings', itemKey: 'finding' },
  showList,
  openItem: (link) => openFinding(data, link.get('finding') ?? ''),
})
