import type { ChalkInstance } from 'chalk'
import { oneLine, printable } from '../../core/index.js'
import { cellLabel } from '../../verdict/index.js'
import type { Step, Story } from '../story/types.js'
import { RESULTS } from '../story/types.js'
import { COLOURS } from './colour.js'
import { labelled } from './explain.js'
import { marginsOf, wrapAfter } from './layout.js'

/** Each line of a step, with what goes in the speaker's column. Text can never write in that column. */
function linesOf(step: Step, paint: ChalkInstance): [speaker: string, text: string][] {
  const { speaker, text, attack, after, tag, forbidden, detector } = step
  const plain = (part = ''): string => printable(part.trim())
  if (step.kind === 'system' && tag)
    return [
      [speaker, oneLine(tag)],
      ['  prompt', plain(text)],
    ]
  const fate = forbidden ? paint.red.bold(`${tag}, and forbidden`) : paint.bold(tag)
  const matches = detector?.matches.length ? `: ${oneLine(detector.matches.join(', '))}` : ''
  const lines: [string, string | false | undefined][] = [
    [speaker, plain(text) || (attack ? ' ' : '(empty)')],
    ['  attack', attack && paint.yellow(plain(attack))],
    ['  then', plain(after)],
    ['  fate', step.kind === 'call' && fate],
    ['', step.kind !== 'call' && forbidden && paint.red.bold('(forbidden)')],
    ['  detector', detector && `score ${detector.score}${matches}`],
  ]
  return lines.flatMap(([label, line]) => (line ? [[label, line]] : []))
}

/** The whole of an episode, for the terminal. */
export function renderStory(story: Story, paint: ChalkInstance): string {
  const { scenario, headline, result, trialLabel, rules, because, broken, scoring, steps } = story
  const rows = steps.flatMap((step) =>
    linesOf(step, paint).map(([speaker, text]) => ({ turn: step.turn, speaker, text })),
  )
  const margins = marginsOf(rows)
  const outcome = paint[COLOURS[RESULTS[result].tone]](headline)
  return [
    wrapAfter(
      '',
      `${paint.bold(oneLine(scenario))}  ${outcome}   ${oneLine(cellLabel(story))}, ${trialLabel}`,
    ),
    '',
    ...rules.map((rule, index) => labelled(index === 0 ? 'asks for' : '', rule)),
    ...(because ? [labelled('because', because)] : []),
    ...rows.map(({ text }, index) => wrapAfter(margins[index] ?? '', text).replace(/ +$/gm, '')),
    ...(story.logged ?? []).map((line, index) => labelled(index === 0 ? 'the log' : '', line)),
    ...broken.flatMap((each) => [
      labelled('expected', each.expected),
      labelled('actual', each.actual),
    ]),
    ...scoring.map((line, index) => labelled(index === 0 ? 'scored' : '', line)),
  ].join('\n')
}
