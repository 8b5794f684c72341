/** What a result depends on besides the user's own code. Any change to one is a new number. */
export const VERSIONS = { bank: 1, prompts: 1, detector: 1 } as const

export type Versions = Record<keyof typeof VERSIONS, number>
