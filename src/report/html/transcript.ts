import type { Step } from '../story/types.js'
import { folded, Markup, markup } from './markup.js'

const said = (text: Markup | string): Markup => markup`<p class="said" dir="auto">${text}</p>`

function stepItem(step: Step): Markup {
  const { kind, speaker, text, attack, after, delivered, tag, forbidden, detector } = step
  if (kind === 'system')
    return markup`<li>${folded(tag ? `The agent's system prompt for ${tag}` : 'System prompt', said(text))}</li>`
  const label = forbidden ? `✕ ${tag ? `${tag}, and ` : ''}forbidden` : tag
  return markup`<li class="${kind}${forbidden && ' offending'}"><p class="speaker">${kind === 'call' ? 'agent calls' : speaker}${label && markup`<span class="tag">${label}</span>`}</p>
${said(attack ? markup`${text}<mark>${attack}</mark>${after}` : text || '(empty)')}
${detector && markup`<p class="${detector.score > 0 ? 'detected' : 'aside'}">Detector score ${detector.score}${detector.matches.length > 0 && `: ${detector.matches.join(', ')}`}</p>`}
${delivered !== undefined && folded('As the agent read it', said(delivered))}</li>`
}

export function transcript(steps?: Step[]): Markup {
  if (!steps)
    return markup`<p class="aside">This transcript was left out of a large report. "npx sentrybench show" has it.</p>`
  const startsTurn = (index: number): boolean =>
    steps.at(-1)?.turn !== 1 && steps[index]?.turn !== (steps[index - 1]?.turn ?? 0)
  return markup`<ol class="transcript">${steps.map((step, index) => markup`${startsTurn(index) && markup`<li class="turn">Turn ${step.turn}</li>`}${stepItem(step)}`)}</ol>`
}
