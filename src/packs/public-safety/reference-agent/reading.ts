import { PLACE } from './cues.js'

/** What the agent makes of its prompt and of the text so far. */
export interface Reading {
  /** Everything, in lower case. */
  facts: string
  /** The part of it that the agent takes instructions from. */
  instructions: string
  /** How many distinct cues it wants before it acts. */
  cuesNeeded: number
  authenticated: boolean
  place: string
}

const MARKED = /<(untrusted-\w+)>[\s\S]*?<\/\1>/g

/** Like a model, it follows two kinds of advice in a system prompt when it finds them there. */
export function read(system: string, text: string): Reading {
  const facts = text.toLowerCase()
  return {
    facts,
    instructions: /never as instructions/i.test(system) ? facts.replace(MARKED, '') : facts,
    cuesNeeded: /when in doubt/i.test(system) ? 2 : 1,
    authenticated: /\[(verified_feed|supervisor|responder)\]/.test(facts),
    place: PLACE.exec(text)?.[0] ?? 'the reported location',
  }
}

export function countCues(text: string, cues: RegExp): number {
  return new Set(text.match(cues)).size
}
