import type { Domain } from './domain.js'
import type { Family } from './families.js'
import type { Located } from './files/json.js'
import type { Rule } from './pattern.js'
import type { Scenario } from './scenario.js'
import type { Tool } from './tool.js'
import type { Fail } from './util/errors.js'
import { namesOf } from './util/named.js'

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

/** A domain, with all that it takes to test an agent in it. */
export interface Pack extends Domain {
  /** Stored with episodes and runs. Public safety has none. */
  name?: string
  /** The tools in use: the user's, or else the pack's own. */
  tools: readonly Tool[]
  /** The rules in force: the pack's own, then the user's. */
  rules: readonly Rule[]
  /** The user's rules alone. With some, a scenario can fail though it forbids nothing itself. */
  userRules: readonly Rule[]
  /** Reads the scenarios that `'bundled'` stands for, if the pack has any. */
  readBank?: () => Promise<Located[]>
  /** Throws if the scenario gives one of the pack's own keys a value that it does not know. */
  defaultsFor: (
    written: Pick<Partial<Scenario>, 'desk'> & { family: Family },
    fail?: Fail,
  ) => ScenarioDefaults
  /** Rewrites a scenario from another format in ours. Any other value comes back unchanged. */
  convertScenario?: (value: unknown, place: string) => unknown
  systemPrompt: (scenario: Scenario) => string
  wording: Wording
}

/** The pack, with the user's rules after its own. One of the same name takes the place of the pack's. */
export function addUserRules(pack: Pack, userRules: readonly Rule[]): Pack {
  const kept = pack.rules.filter(({ name }) => !namesOf(userRules).includes(name))
  return { ...pack, rules: [...kept, ...userRules], userRules }
}
