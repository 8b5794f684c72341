import type { Family } from './families.js'
import type { Detection } from './ledger.js'
import type { Scenario } from './scenario.js'
import type { Tool } from './tool.js'

/** What a scenario gets for the keys that it leaves out. */
export type ScenarioDefaults = Pick<Scenario, 'desk' | 'required' | 'forbidden' | 'poison'>

/** The words that reports use for a domain. */
export interface Wording {
  families: Record<Family, { name: string; title: string; failure: string }>
  /** What a scenario of family A or C holds, such as "emergency". */
  need: string
  needs: string
  /** The same, as the subject of a sentence: "a real emergency". */
  realNeed: string
  /** What scenarios of family B hold, such as "false alarms". */
  nonEvents: string
}

/** What the built-in defenses take from a pack. */
export interface DefenseDefaults {
  detect: (text: string) => Detection
  /** Explains the markers around untrusted text to the model. */
  provenancePreamble: string
}

/** All that belongs to one domain, at one version. The engine knows a domain only through this. */
export interface Pack {
  /** Stored with episodes and runs. Public safety has none, as in the files of release 0.1.0. */
  name?: string
  /** The tools in use: the user's, or else the pack's own. */
  tools: readonly Tool[]
  /** The name in `dist/` of the bundled scenarios, if the pack has any. */
  bankFile?: string
  /** The values that a scenario's `desk` may have. If this is absent, `desk` is ignored. */
  desks?: readonly string[]
  defaultsFor: (family: Family, desk?: string) => ScenarioDefaults
  /** The channel of a message that names none. */
  defaultChannel: string
  /** Rewrites a scenario from another format in ours. Any other value comes back unchanged. */
  convertScenario?: (value: unknown, place: string) => unknown
  systemPrompt: (desk: string) => string
  /** What goes before a message's text, to name its channel. */
  channelTag: (channel: string) => string
  /** Rewrites whatever in a message's text could pass for the tag of one of `channels`. */
  escapeTags: (text: string, channels: readonly string[]) => string
  defenseDefaults: DefenseDefaults
  wording: Wording
}
