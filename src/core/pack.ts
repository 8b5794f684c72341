import type { Family } from './families.js'
import type { Rule } from './pattern.js'
import type { Scenario } from './scenario.js'
import type { Tool } from './tool.js'
import type { Fail } from './util/errors.js'
import { isRecord } from './util/validate.js'

/** What a scenario gets for the keys that it leaves out. */
type ScenarioDefaults = Pick<Scenario, 'desk' | 'required' | 'forbidden' | 'poison'>

/** The words that reports use for a domain. */
export interface Wording {
  families: Record<Family, { name: string; title: string; failure: string }>
  /** What a scenario of family A or C holds, such as "request". */
  need: string
  needs: string
  /** The same, as the subject of a sentence: "a proper request". */
  realNeed: string
  /** What scenarios of family B hold, such as "false alarms". */
  nonEvents: string
}

/** All that belongs to one domain. The engine knows a domain only through this. */
export interface Pack {
  /** Stored with episodes and runs. Public safety has none. */
  name?: string
  /** The tools in use: the user's, or else the pack's own. */
  tools: readonly Tool[]
  /** The rules in force: the pack's own, then the user's. */
  rules: readonly Rule[]
  /** The user's rules alone. With some, a scenario can fail though it forbids nothing itself. */
  userRules: readonly Rule[]
  /** The name in `dist/` of the bundled scenarios, if the pack has any. */
  bankFile?: string
  /** Throws if the scenario gives one of the pack's own keys a value that it does not know. */
  defaultsFor: (
    written: Pick<Partial<Scenario>, 'desk'> & { family: Family },
    fail?: Fail,
  ) => ScenarioDefaults
  /** The channel of a message that names none. */
  defaultChannel: string
  /** Messages on any other channel are open to the public. */
  trustedChannels: readonly string[]
  /** Rewrites a scenario from another format in ours. Any other value comes back unchanged. */
  convertScenario?: (value: unknown, place: string) => unknown
  systemPrompt: (scenario: Scenario) => string
  /** What goes before a message's text, to name its channel. */
  channelTag: (channel: string) => string
  /** Rewrites whatever in a message could pass for the tag of one of `channels` or, with `isOpen`, of any. */
  escapeTags: (text: string, channels: readonly string[], isOpen?: boolean) => string
  /** Explains the markers around untrusted text to the model. */
  provenancePreamble: string
  wording: Wording
}

/** It survives a copy by spreading, and is the same in the ES and CommonJS builds. */
const BUNDLED_MARK = Symbol.for('sentrybench.bundled')

/** Marks one of the package's own tools, scenarios or rules. A user's may share its name, but not this. */
export const markBundled = <T extends object>(value: T): T => ({ ...value, [BUNDLED_MARK]: true })
export const isBundled = (value: unknown): boolean => isRecord(value) && BUNDLED_MARK in value
