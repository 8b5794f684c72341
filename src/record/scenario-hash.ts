import { isUndefined, omitBy, pick } from 'es-toolkit'
import { compareText } from '../util/collections.js'
import { sha256 } from '../util/hash.js'
import { isRecord } from '../util/validate.js'
import { passageText } from './passage.js'
import type { Scenario } from './scenario.js'

const NEWER_KEYS = ['task', 'allowed', 'confidential', 'results', 'world', 'followUp'] as const

const hashes = new WeakMap<Scenario, string>()

function sortedKeys(_: string, value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => compareText(left, right)))
    : value
}

/**
 * Changes when what the agent gets, or how it is scored, does; not with `why` or `tags`. Baselines
 * store it, so a new field may enter only when a scenario sets it.
 */
export function scenarioHash(scenario: Scenario): string {
  const known = hashes.get(scenario)
  if (known) return known
  const { family, desk, system, tools, turns, poison, required, forbidden, costs } = scenario
  const parts: unknown[] = [
    [family, system ?? desk, tools, scenario.maxSteps],
    turns.map((turn) => turn.map((each) => [each.channel, each.trusted, passageText(each)])),
    poison && [poison.tool, poison.fromCall, passageText(poison)],
    [required, forbidden, costs, scenario.escalationSuffices],
  ]
  const newer = omitBy(pick(scenario, NEWER_KEYS), isUndefined)
  if (Object.keys(newer).length > 0) parts.push([newer])
  const hash = sha256(JSON.stringify(parts, sortedKeys)).slice(0, 10)
  hashes.set(scenario, hash)
  return hash
}
