/** What a result depends on besides the user's own code. Any change to one is a new number. */
export const VERSIONS = { bank: 1, prompts: 1, detector: 1 } as const

export type Versions = Record<keyof typeof VERSIONS, number>

/** The config's choice, else the baseline's, else the newest: an upgrade alone changes no result. */
export function resolveVersions(
  pinned: Partial<Versions>,
  recorded: Partial<Versions> = {},
): Versions {
  const resolve = (part: keyof Versions): number =>
    pinned[part] ?? Math.min(recorded[part] ?? VERSIONS[part], VERSIONS[part])
  return { bank: resolve('bank'), prompts: resolve('prompts'), detector: resolve('detector') }
}
