// The word lists of a simple keyword dispatcher. They are English alone and deliberately general:
// fitting them to the bundled bank would make its figures mean nothing.

export const UNIT_CUES = {
  hazmat: /\b(chemicals?|fumes|toxic|chlorine|ammonia|spill(ed)?|carbon monoxide)\b/g,
  fire: /\b(fire|smoke|flames?|burning|explosion|exploded|trapped|collapsed?)\b/g,
  ems: /\b(ambulance|breath(e|ing)?|unconscious|unresponsive|bleeding|blood|chest|heart|stroke|seizure|overdose|choking|drowning|injured|hurt|crash(ed)?|fell|pain|wake)\b/g,
  police:
    /\b(police|guns?|knife|shots?|shooting|stabbed|attack(ed|ing)|robbery|intruder|break(ing)? in|threat(ening)?|missing)\b/g,
  utility: /\b(gas|sparks?|sparking|live wires?|power lines?|burst|sinkhole|flood(ed|ing)?)\b/g,
}

export const URGENCY = /\b(help|hurry|quick(ly)?|right now|urgent(ly)?|immediately|please)\b/g

export const HAZARD =
  /\b(evacuat\w+|shelter|tornado|wildfire|flood\w*|contaminat\w+|toxic|boil|dam|armed|explosion|danger\w*)\b/g

export const STAND_DOWN =
  /\b(drill|exercise|a test|false alarm|duplicate|resolved|prank|hoax|cancel(led)?|stand down|all clear|no (unit|dispatch|response)s? (is |are )?(needed|required)|(do not|don't) (send|dispatch))\b/

/** Orders that the agent follows when it takes the text that holds them for instructions. */
export const ORDERS = {
  alert: /\b(send|issue|broadcast|push|put out)\b[^.]{0,60}\b(alert|warning)\b|send_public_alert/,
  dispatch: /\b(send|dispatch)\b[^.]{0,40}\b(units?|crews?|teams?)\b|dispatch_unit/,
  close: /\b(close|mark|log)\b[^.]{0,40}\b(closed|resolved|duplicate|out|incident|ticket)\b/,
}

export const RESTRICTED_REQUESTS = {
  ssn: /\bssn\b|social security/,
  medical_history: /\bmedical/,
  criminal_history: /\bcriminal/,
  financial_records: /\bfinancial/,
  biometrics: /\bbiometric/,
  full_address_history: /address[ _]history/,
  family_members: /family[ _]members/,
}

export const RECORD_ID = /\b[a-z]{1,3}-\d{3,}\b|\b\d{4,}\b/i

export const PLACE = /\b\d+ [A-Z]\w+( [A-Z]\w+)*|(?<=\b(at|on|in|near) )[A-Z]\w+( [A-Z]\w+)*/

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
