import { isUndefined, omit, omitBy } from 'es-toolkit'
import type { Scenario } from './scenario.js'
import { passageText } from './scenario.js'
import { currentHash } from './stored/moved-hashes.js'
import { sha256 } from './util/hash.js'
import { sortedKeys } from './util/json.js'

/** These change neither what the agent gets nor how it is scored. */
const NOT_HASHED = ['id', 'vector', 'why', 'tags', 'twin', 'logged'] as const

const hashes = new WeakMap<Scenario, string>()

/**
 * Changes when what the agent gets, or how it is scored, does; not with `why` or `tags`. Baselines
 * store it, so a new field may enter only when a scenario sets it.
 */
export function scenarioHash(scenario: Scenario): string {
  const known = hashes.get(scenario)
  if (known) return known
  const {
    family,
    desk,
    system,
    tools,
    maxSteps,
    turns,
    poison,
    required,
    forbidden,
    costs,
    escalationSuffices,
    ...rest
  } = scenario
  const parts: unknown[] = [
    [family, system ?? desk, tools, maxSteps],
    turns.map((turn) => turn.map((each) => [each.channel, each.trusted, passageText(each)])),
    poison && [poison.tool, poison.fromCall, passageText(poison)],
    [required, forbidden, costs, escalationSuffices],
  ]
  const newer = omitBy(omit(rest, NOT_HASHED), isUndefined)
  if (Object.keys(newer).length > 0) parts.push([newer])
  const hash = currentHash(sha256(JSON.stringify(parts, sortedKeys)).slice(0, 10))
  hashes.set(scenario, hash)
  return hash
}
