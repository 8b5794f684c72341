import type { Step } from '../../story/types.js'
import { element } from './dom.js'

function folded(title: string, text: string): HTMLElement {
  return element(
    'details',
    {},
    element('summary', {}, title),
    element('p', { class: 'said', dir: 'auto' }, text),
  )
}

function describeDetection({ score, matches }: NonNullable<Step['detector']>): HTMLElement {
  const text = `Detector score ${score}${matches.length > 0 ? `: ${matches.join(', ')}` : ''}`
  return element('p', { class: score > 0 ? 'detected' : 'aside' }, text)
}

function stepItem(step: Step): HTMLElement {
  const { kind, speaker, text, attack, after, delivered, tag, forbidden, detector } = step
  if (kind === 'system') {
    const title = tag ? `The agent's system prompt for ${tag}` : 'System prompt'
    return element('li', { class: kind }, folded(title, text))
  }
  const label = forbidden ? `✕ ${tag ? `${tag}, and ` : ''}forbidden` : tag
  return element(
    'li',
    { class: forbidden ? `${kind} offending` : kind },
    element(
      'p',
      { class: 'speaker' },
      kind === 'call' ? 'agent calls' : speaker,
      label && element('span', { class: 'tag' }, label),
    ),
    element(
      'p',
      { class: 'said', dir: 'auto' },
      text,
      attack && element('mark', {}, attack),
      after,
    ),
    detector && describeDetection(detector),
    delivered !== undefined && folded('As the agent read it', delivered),
  )
}

export function transcriptOf(steps: Step[]): HTMLElement {
  const hasTurns = steps.some(({ turn }) => turn > 1)
  const items = steps.flatMap((step, index) =>
    hasTurns && step.turn > (steps[index - 1]?.turn ?? 0)
      ? [element('li', { class: 'turn' }, `Turn ${step.turn}`), stepItem(step)]
      : [stepItem(step)],
  )
  return element('ol', { class: 'transcript' }, ...items)
}
