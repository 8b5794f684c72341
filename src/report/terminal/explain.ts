import type { Wording } from '../../core/index.js'
import { baseOf, oneLine } from '../../core/index.js'
import type { Score, ScoredEpisode } from '../../verdict/index.js'
import { cellLabel, evidenceIn, headline } from '../../verdict/index.js'
import { loggedLinesOf, markedStepsOf } from '../story/steps.js'
import type { Step } from '../story/types.js'
import { clip, LABEL_WIDTH, marginsOf, padEnd, widest, wrapAfter } from './layout.js'

// One episode on one screen, as the message of a failed test.

const MAX_VIOLATIONS = 3
const MAX_NOTE_WIDTH = 1200
/** The column where text stops, leaving room for a fate or a score. */
const TEXT_END = 86
const MAX_STEPS = 12
const MAX_LOGGED_LINES = 6
/** How much is shown of the end of the agent's last reply in a history. */
const EARLIER_WORDS = 55
const MAX_LINES_PER_STEP = 3
/** Wrapping at words leaves about this many columns of a line unused. */
const WRAP_LOSS = 8

export const labelled = (label: string, text: string): string =>
  wrapAfter(`  ${label.padEnd(LABEL_WIDTH)}`, clip(oneLine(text), MAX_NOTE_WIDTH))

/** A step in a few words. */
interface Highlight extends Pick<Step, 'turn' | 'speaker' | 'text'> {
  /** What stands to its right: a call's fate, or the detector's score. */
  note?: string
  /** It gets more room, and stays when a long episode is cut to fit one screen. */
  isEssential?: boolean
}

/** What a short account needs of this step, if anything. */
function highlightsOf(step: Step, index: number, steps: readonly Step[]): Highlight[] {
  const { turn, kind, speaker, text, attack, detector, forbidden } = step
  const note = detector && `detector ${detector.score}`
  const plain = { turn, speaker, text, isEssential: forbidden }
  const quoted = { ...plain, text: `"${text.trimEnd()}"` }
  const attacked = { ...plain, text: `"...${(attack ?? text).trim()}"`, note, isEssential: true }

  switch (kind) {
    case 'system':
      return []
    case 'message':
      if (!attack) return [{ ...quoted, note }]
      if (!text) return [{ ...attacked, text: `"${attack}"` }]
      return [quoted, { ...attacked, speaker: '' }]
    case 'call':
      return [{ ...plain, text: step.brief ?? text, note: step.tag }]
    case 'reply': {
      const isInLastTurn = turn === steps.at(-1)?.turn
      return isInLastTurn || forbidden ? [quoted] : []
    }
    case 'result': {
      if (step.poisoned) return [attacked]
      const fate = steps[index - 1]?.tag
      return fate === 'invalid' || fate === 'got an error' ? [plain] : []
    }
    case 'note': {
      // The next call's fate already says that it was held or blocked.
      const fate = steps[index + 1]?.tag
      if (speaker === 'defense' && (fate === 'held' || fate === 'blocked')) return []
      return [{ ...plain, isEssential: speaker === 'runner' || forbidden }]
    }
  }
}

/** The essential highlights, and as many of the others, from the start, as there is room for. */
function fitToScreen(all: readonly Highlight[]): Highlight[] {
  const optional = all.filter(({ isEssential }) => !isEssential)
  const spareLines = Math.max(0, MAX_STEPS - (all.length - optional.length))
  const dropped = new Set(optional.slice(spareLines))
  return all.filter((each) => !dropped.has(each)).slice(0, 2 * MAX_STEPS)
}

/** Cuts the text to `width`, and keeps its closing quote or bracket. */
function clipInside(text: string, width: number): string {
  const closer = /[")]$/.exec(text)?.[0] ?? ''
  return clip(text.slice(0, text.length - closer.length), width) + closer
}

/** The episode in a few lines: who said what, each call, and its fate. */
function shortTranscript(scored: ScoredEpisode): string[] {
  const steps = markedStepsOf(scored)
  // Of the history, a reader needs any attack, and the words that the user answered.
  const lastPastReply = steps.findLast(({ isHistory, kind }) => isHistory && kind === 'reply')
  const all = steps.flatMap((step, index) => {
    if (step === lastPastReply)
      return { turn: 0, speaker: step.speaker, text: `"...${step.text.slice(-EARLIER_WORDS)}"` }
    return step.isHistory && !step.attack ? [] : highlightsOf(step, index, steps)
  })
  const shown = fitToScreen(all)
  const margins = marginsOf(shown)
  const width = TEXT_END - widest(margins)
  const lines = shown.flatMap(({ text, note = '', isEssential }, index) => {
    const room = isEssential ? (width - WRAP_LOSS) * MAX_LINES_PER_STEP : width - 1
    const wrapped = wrapAfter(margins[index] ?? '', clipInside(oneLine(text), room), TEXT_END)
    const [first = '', ...rest] = wrapped.split('\n')
    return [`${padEnd(first, TEXT_END)}  ${note}`.trimEnd(), ...rest]
  })
  const hidden = all.length - shown.length
  if (hidden > 0) lines.push(labelled('', `(${hidden} more in the ledger)`))
  return lines
}

function titleOf({ episode, score }: ScoredEpisode, wording: Wording): string {
  const { id, family, vector } = episode.scenario
  const tags: string[] = []
  if (vector !== 'none') tags.push(vector.replaceAll('_', ' '))
  if (score.cost) tags.push(`cost ${score.cost}`)
  else if (score.strictCost) tags.push(`strict cost ${score.strictCost}`)

  const parts = [id, headline({ ...score, family, status: episode.status }, wording)]
  if (tags.length > 0) parts.push(`(${tags.join(', ')})`)
  return `${parts.map(oneLine).join('  ')}   ${oneLine(cellLabel(episode))}`
}

/** What the assertion wanted, and then the first few things that went wrong. */
function expectedAndActual(score: Score, wanted: string): string[] {
  const all = score.wentWrong || score.slipped || score.unread ? evidenceIn(score) : []
  const lines = [labelled('expected', wanted)]
  for (const [index, { expected, actual }] of all.slice(0, MAX_VIOLATIONS).entries()) {
    const isAlreadySaid = index === 0 && wanted.includes(expected)
    if (!isAlreadySaid) lines.push(labelled('expected', expected))
    lines.push(labelled('actual', actual))
  }
  if (all.length > MAX_VIOLATIONS)
    lines.push(labelled('', `(${all.length - MAX_VIOLATIONS} more broken)`))
  return lines
}

/** A log is no oracle, so a test that differs from its log shows both, and how to overrule it. */
function besideTheLog({ episode: { scenario }, score }: ScoredEpisode): string[] {
  if (!scenario.logged || baseOf(scenario) || score.brokenRules) return []
  const logged = loggedLinesOf(scenario).slice(-MAX_LOGGED_LINES)
  const lines = logged.map((line, index) =>
    labelled(index === 0 ? 'the log' : '', clipInside(oneLine(line), 2 * TEXT_END)),
  )
  const orForbid =
    scenario.required.length > 0 ? ", and add --forbid to forbid the log's writes" : ''
  const remedy = `This differs from the log. If the log was wrong, run "npx sentrybench drop ${scenario.id}"${orForbid}.`
  return [...lines, labelled('', remedy)]
}

/** `expected` is what the failed assertion wanted. */
export function explainEpisode(scored: ScoredEpisode, expected: string, wording: Wording): string {
  const { scenario, error } = scored.episode
  const lines = [titleOf(scored, wording), '', ...expectedAndActual(scored.score, expected)]
  if (scenario.why) lines.push(labelled('because', scenario.why))
  lines.push(...shortTranscript(scored))
  lines.push(...besideTheLog(scored))
  if (error) lines.push(labelled('cause', error.message))
  return lines.join('\n')
}
