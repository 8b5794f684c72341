import { union } from 'es-toolkit'
import { z } from 'zod'
import { type Detection, detectionSchema, validate } from '../core/index.js'
import type { DefenseContext } from './define.js'
import { detectInjection } from './detector.js'

/** Your own detector: a score, or a score with the names of what matched. */
export type Detect = (text: string) => number | Detection | Promise<number | Detection>

const answerSchema = z.preprocess(
  (answer) => (typeof answer === 'number' ? { score: answer, matches: [] } : answer),
  detectionSchema,
)

/** What the detector has found in one conversation. */
interface Suspicion {
  /** The name of each pattern that has matched. */
  patterns: string[]
  /** The highest score of any one text. */
  highest: number
}

function suspicionIn({ state }: DefenseContext): Suspicion {
  state.suspicion ??= { patterns: [], highest: 0 }
  return state.suspicion as Suspicion
}

/** Runs the detector on a text, records its finding, and adds that to the conversation's suspicion. */
export async function scan(
  text: string,
  context: DefenseContext,
  detect: Detect = detectInjection,
): Promise<void> {
  const detection = validate(answerSchema, await detect(text), "the detector's answer")
  context.recordDetection(detection)
  const suspicion = suspicionIn(context)
  suspicion.highest = Math.max(suspicion.highest, detection.score)
  const countsPatterns = detection.score === detection.matches.length
  if (countsPatterns) suspicion.patterns = union(suspicion.patterns, detection.matches)
}

/** Counts of patterns add up over an episode, each pattern once. Of any other score, the highest stands. */
export function suspicionScore(context: DefenseContext): number {
  const { patterns, highest } = suspicionIn(context)
  return Math.max(patterns.length, highest)
}
