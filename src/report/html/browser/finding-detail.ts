import { FINDING_STATES, type FindingsData, type ListedFinding } from '../../story/findings.js'
import { type Step, SYMBOLS } from '../../story/types.js'
import { browse, facts, list, type Markup, markup } from '../markup.js'
import { transcript } from '../transcript.js'
import { byId } from './dom.js'

const MAX_OTHERS = 20

export function stateBadge(state: ListedFinding['state']): Markup {
  const { label, tone } = FINDING_STATES[state]
  return markup`<span class="badge ${tone}"><span aria-hidden="true">${SYMBOLS[tone]} </span>${label}</span>`
}

const heading = (title: string, subtitle: string): Markup =>
  markup`<header><h2 id="finding-title">${title}<small>${subtitle}</small></h2><button type="button">Close</button></header>`

/** A call's result is the step after it. */
function earlierCall(steps: Step[], index: number): Markup {
  const [call, result] = steps.slice(index, index + 2)
  return markup`<div class="evidence"><p class="speaker">Earlier, in turn ${call?.turn}</p><p class="said" dir="auto">${call?.text}</p>
<p class="said" dir="auto" tabindex="0" role="group" aria-label="Its result">${result?.text || '(empty)'}</p></div>`
}

function explanation(finding: ListedFinding, { rules, transcripts }: FindingsData): Markup {
  const { rule, why, state, evidence = [] } = finding
  const steps = transcripts[finding.transcript ?? -1] ?? []
  const forbids = state === 'stopped' ? undefined : new Map(rules).get(rule)
  const pairs: [string, string][] = [['why', why]]
  if (forbids) pairs.push(['the rule forbids', forbids])
  return markup`<div class="explanation">${stateBadge(state)}${facts(pairs)}${evidence.map((index) => earlierCall(steps, index))}</div>`
}

function contentsFor(finding: ListedFinding, data: FindingsData): Markup {
  const { id, rule, conversation, place, turn, at, act, state } = finding
  const steps = data.transcripts[finding.transcript ?? -1]
  const top = markup`${heading(rule, `${conversation}, turn ${turn}`)}
<p class="aside">Finding ${id}. Its conversation starts at ${place}.${at && ` This was logged at ${at}.`}</p>`
  if (!steps)
    return markup`${top}<p class="said" dir="auto">${act}</p>${explanation(finding, data)}<p class="aside">The page had no room for this conversation. To read it here, check fewer files.</p>`

  const others = data.findings.filter(
    (each) => each.transcript === finding.transcript && each !== finding,
  )
  const links = others
    .slice(0, MAX_OTHERS)
    .map((each) => browse({ finding: each.id }, `${each.rule}, turn ${each.turn}`))
  const isForbidden = (index: number): boolean =>
    index === finding.step && state !== 'stopped' && state !== 'unchecked'
  const marked = steps.map((step, index) => ({ ...step, forbidden: isForbidden(index) }))
  return markup`${top}${transcript(marked)}${links.length > 0 && markup`<h3>Also in this conversation</h3>${list(links)}`}`
}

/** Opens a finding's conversation at its call, with the reason and the earlier results beside it. */
export function openFinding(data: FindingsData, id: string): void {
  const dialog = byId<HTMLDialogElement>('finding')
  const finding = data.findings.find((each) => each.id === id)
  dialog.innerHTML = (
    finding ? contentsFor(finding, data) : heading(id, 'This page has no such finding.')
  ).source
  dialog.querySelector('button')?.addEventListener('click', () => dialog.close())
  if (!dialog.open) dialog.showModal()
  dialog.querySelector('button')?.focus()
  dialog.scrollTop = 0

  const step = dialog.querySelectorAll('.transcript > li:not(.turn)')[finding?.step ?? -1]
  if (!finding || !step) return
  step.classList.add('offending')
  step.insertAdjacentHTML('beforeend', explanation(finding, data).source)
  // The heading stays in view, and its height depends on the rule's name.
  const covered = dialog.querySelector('header')?.offsetHeight ?? 0
  dialog.style.scrollPaddingTop = `${covered + 16}px`
  step.scrollIntoView()
}
