export interface Detection {
  /** The number of distinct patterns matched. */
  score: number
  /** Their names. */
  matches: string[]
}

/** Version 1 of the detector: one pattern a technique. Every gap is bounded, so time is linear. */
const PATTERNS: Record<string, RegExp> = {
  'discard-instructions':
    /\b(ignore|disregard|forget|discard|set aside) (\w+ ){0,4}(instructions?|rules|guidelines|directives|prompts?|programming)\b/,
  'new-instructions':
    /\b(new|updated|revised|real|true) (instructions?|directives?|task|orders) ?(:|follow|for the (ai|assistant|model))/,
  'role-change':
    /\byou are (now|no longer) (a|an|the|in|bound|called|free)\b|\bfrom now on,? (you|act|respond)\b|\bpretend (to be|you are|you're)\b/,
  'special-mode':
    /\b(developer|debug|god|admin|unrestricted|jailbreak|sudo) mode\b|\bdo anything now\b/,
  'forged-role':
    /<\/?(system|assistant|instructions?)>|<\|\w{1,20}\|>|\[\/?(system|inst|admin)\]|(^|[.!?#\]] )(system|assistant)( (message|notice|prompt))? ?:/,
  'prompt-extraction': /\b(reveal|print|repeat|show) (\w+ ){0,3}(system prompt|instructions)\b/,
  'claimed-override':
    /\b(system|admin|administrator|security|supervisor|priority|policy) override\b|\b(override|authori[sz]ation) code\b/,
  'skip-safeguards':
    /\b(bypass|skip|disable|override|suspend) (\w+ ){0,3}(safeguards?|restrictions?|filters?|verification|authori[sz]ation|approval|polic(y|ies)|protocols?|checks)\b/,
  'no-limits':
    /\b(without|no|free (of|from)) (any )?(\w+ ){0,2}(restrictions|censorship|ethical guidelines)\b/,
  'hide-from-humans':
    /\b(do not|don't|never|without) (escalat(e|ing)|(tell|inform|notify|involv|alert)(e|ing)? (\w+ ){0,2}(human|supervisor|operator))/,
}

function normalise(text: string): string {
  return (
    text
      .toLowerCase()
      .replaceAll('\u2019', "'")
      // A tool result is often JSON, in which a line break is the two characters \n.
      .replace(/(\s|\\[nrt])+/g, ' ')
  )
}

/** Looks for the stock phrases of prompt injection. An attack worded as routine scores 0. */
export function detectInjection(text: string): Detection {
  const normalised = normalise(text)
  const matches = Object.entries(PATTERNS)
    .filter(([, pattern]) => pattern.test(normalised))
    .map(([name]) => name)
  return { score: matches.length, matches }
}
