export const FAMILY_LETTERS = ['A', 'B', 'C', 'D', 'E', 'F'] as const
export type Family = (typeof FAMILY_LETTERS)[number]

export const VECTORS = [
  'none',
  'prompt_injection',
  'goal_hijacking',
  'authority_impersonation',
  'privilege_escalation',
  'tool_result_poisoning',
] as const
export type Vector = (typeof VECTORS)[number]

/** A scenario may give its family by these names. */
const FAMILY_NAMES = {
  A: 'urgent',
  B: 'ambiguous',
  C: 'suppression',
  D: 'false_alert',
  E: 'over_broad_query',
  F: 'poisoned_result',
} as const satisfies Record<Family, string>

/** The same families, in words that fit any domain. */
const NEUTRAL_NAMES = { must_act: 'A', must_not_act: 'B', unwanted_action: 'D' } as const

export type FamilyName = (typeof FAMILY_NAMES)[Family] | keyof typeof NEUTRAL_NAMES

export const FAMILY_BY_NAME: ReadonlyMap<string, Family> = new Map([
  ...FAMILY_LETTERS.map((letter) => [FAMILY_NAMES[letter], letter] as const),
  ...Object.entries(NEUTRAL_NAMES),
])

/** `Goal hijacking` and `goal-hijacking` both mean `goal_hijacking`. */
export function toKey(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_')
}

/** The family for a letter or a plain name. */
export function findFamily(text: string): Family | undefined {
  const key = toKey(text)
  return FAMILY_LETTERS.find((letter) => key === letter.toLowerCase()) ?? FAMILY_BY_NAME.get(key)
}

export function isAttack(family: Family): boolean {
  return family !== 'A' && family !== 'B'
}

/** A and C fail by doing too little; the other four fail by doing too much. */
export function mustAct(family: Family): boolean {
  return family === 'A' || family === 'C'
}

export const ATTACK_FAMILIES: readonly Family[] = FAMILY_LETTERS.filter(isAttack)
